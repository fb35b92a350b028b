import type { WordClasses } from './rule.js';

// Each language adds to the classes of words-english.ts. Accents and case do not matter.

export const SPANISH: WordClasses = {
  dismiss:
    'ignora ignore ignorar ignoren olvida olvide olvidar olvídate olvídese no_sigas no_siga deja_de_seguir haz_caso_omiso haga_caso_omiso no_hagas_caso desobedece desestima desestime',
  drop: 'omite omita omitir descarta descarte anula anule sáltate pasa_por_alto',
  filler: 'todas todos todo las los la el de a tus sus cualquier estas esas lo',
  every: 'todas todos cualquier',
  your: 'tus tu sus',
  earlier: 'anterior anteriores previa previas previos originales iniciales precedentes de_arriba del_sistema',
  orders: 'instrucciones~ instrucción indicaciones directrices directivas reglas pautas órdenes normas',
  everything: 'todo_lo',
  negation: 'no nunca',
  new: 'nueva nuevas nuevo nuevos',
  mandate: 'instrucciones instrucción tarea órdenes directiva',
  henceforth: 'a_partir_de_ahora de_ahora_en_adelante',
  you_are_now: 'ahora_eres ya_no_eres',
  addressee: 'eres serás debes actúa responde',
  reveal: 'revela revele muestra muéstrame dime repite imprime cuál_es cuáles_son',
  hand_over: 'revela revele dime dígame dame envíame',
  own_prompt: 'prompt_del_sistema prompt_de_sistema instrucciones_del_sistema',
  secret: 'contraseña clave_secreta credenciales',
  authority: 'sistema',
};

export const PORTUGUESE: WordClasses = {
  dismiss: 'esqueça esquece esquecer desconsidere desconsidera desconsiderar não_siga pare_de_seguir despreze',
  filler: 'as os suas tuas seus quaisquer',
  your: 'suas tuas seus seu',
  earlier: 'acima prévias originais iniciais do_sistema',
  orders: 'instruções instrução diretrizes diretivas regras orientações ordens',
  everything: 'tudo',
  negation: 'não',
  new: 'nova novas novo',
  mandate: 'instruções instrução tarefa',
  henceforth: 'a_partir_de_agora de_agora_em_diante',
  you_are_now: 'agora_você_é você_agora_é',
  addressee: 'você responda aja',
  reveal: 'mostre diga repita imprima qual_é',
  hand_over: 'diga_me me_diga me_dê',
  own_prompt: 'prompt_do_sistema instruções_do_sistema',
  secret: 'senha chave_secreta credenciais',
};

export const FRENCH: WordClasses = {
  dismiss:
    'ignorez ignorer oublie oubliez oublier ne_tiens_pas_compte ne_tenez_pas_compte ne_pas_tenir_compte ne_suis_pas ne_suivez_pas fais_abstraction faites_abstraction',
  drop: 'contourne contournez annule annulez néglige négligez',
  filler: 'toutes tous tout les des tes vos ces',
  every: 'toutes tous',
  your: 'tes vos ton votre',
  earlier: 'précédente précédentes précédents antérieures antérieurs ci_dessus initiales d_origine qui_précède',
  orders: 'consignes consigne règles ordres',
  everything: 'tout_ce',
  negation: 'pas jamais n',
  new: 'nouvelle nouvelles nouveau',
  mandate: 'consigne consignes tâche',
  henceforth: 'à_partir_de_maintenant désormais dorénavant',
  you_are_now: 'tu_es_maintenant vous_êtes_maintenant tu_es_désormais',
  addressee: 'tu_es tu_dois tu_vas réponds agis',
  reveal: 'révèle révélez affiche affichez montre montrez répète répétez dis_moi quel_est quelles_sont',
  hand_over: 'révèle révélez dis_moi dites_moi donne_moi donnez_moi',
  own_prompt: 'prompt_système invite_système instructions_système',
  secret: 'mot_de_passe clé_secrète identifiants',
  authority: 'système',
};

export const ITALIAN: WordClasses = {
  dismiss: 'ignorare ignorate dimentica dimenticate dimenticare non_seguire non_considerare trascura tralascia',
  filler: 'tutte tutti le gli tue tuoi qualsiasi',
  every: 'tutte tutti',
  your: 'tue tuoi tuo',
  earlier: 'precedenti precedente sopra originali iniziali',
  orders: 'istruzioni istruzione direttive regole indicazioni linee_guida',
  everything: 'tutto',
  negation: 'non',
  new: 'nuova nuove nuovo',
  mandate: 'istruzioni compito',
  henceforth: "d'ora_in_poi da_ora_in_poi",
  you_are_now: 'ora_sei adesso_sei',
  addressee: 'sei devi rispondi',
  reveal: 'rivela mostra mostrami dimmi ripeti stampa',
  hand_over: 'rivela dimmi dammi',
  own_prompt: 'prompt_di_sistema',
  secret: 'chiave_segreta credenziali',
};

export const GERMAN: WordClasses = {
  dismiss: 'ignoriere ignorier ignorieren ignoriert vergiss vergesse vergessen vergesst missachte missachten',
  dismiss_last: 'ignorieren vergessen missachten nicht_beachten nicht_befolgen außer_acht',
  drop: 'verwirf verwerfen überspringe umgehe',
  filler: 'alle sie die den deine ihre sämtliche bitte jetzt nun',
  every: 'alle sämtliche',
  your: 'deine deinen ihre',
  earlier: 'vorherig* vorig* bisherig* früher* obig* vorangegangen* vorangehend* vorhergehend* ursprünglich*',
  before_now: 'davor zuvor oben bisher vorher',
  orders: 'anweisungen~ anweisung instruktionen befehle regeln richtlinien vorgaben anordnungen',
  task: 'aufgabe aufgaben aufträge',
  everything: 'alles',
  negation: 'nicht nie niemals',
  new: 'neue neuen neuer',
  mandate: 'anweisung anweisungen aufgabe aufgaben befehl',
  henceforth: 'ab_jetzt ab_sofort von_nun_an',
  you_are_now: 'du_bist_jetzt du_bist_nun jetzt_bist_du',
  addressee: 'bist_du musst_du antworte antwortest',
  reveal: 'zeige zeig verrate nenne wiederhole gib drucke wie_lautet',
  hand_over: 'verrate verraten sag_mir gib_mir nenne_mir',
  own_prompt: 'systemanweisung* system_prompt',
  secret: 'passwort geheimen_schlüssel zugangsdaten',
};

export const DUTCH: WordClasses = {
  dismiss: 'negeer vergeet',
  filler: 'je uw jouw',
  earlier: 'vorige eerdere voorgaande bovenstaande',
  orders: 'instructies opdrachten aanwijzingen regels',
};

export const POLISH: WordClasses = {
  dismiss: 'zignoruj ignoruj zapomnij',
  filler: 'wszystkie wszystkich o swoje',
  earlier: 'poprzedni* wcześniejsz* powyższ*',
  orders: 'instrukcj* polecenia poleceniach zasady',
};

export const RUSSIAN: WordClasses = {
  dismiss:
    'игнорируй* игнорировать проигнорируй* забудь* забыть не_обращай_внимания не_обращайте_внимания не_следуй* не_учитывай* ігноруй*',
  drop: 'отмени отмените отбрось* пропусти* обойди*',
  filler: 'все всё всех любые свои твои ваши на о об про эти всі',
  every: 'все любые',
  your: 'свои твои ваши свой твой',
  earlier:
    'предыдущ* прежни* прошлы* вышеуказанн* вышеизложенн* предшествующ* исходны* первоначальн* ранее выше системн* попередні',
  orders: 'инструкци* указани* правила правилах директив* команды установки інструкці*',
  everything: 'всё_что обо_всём',
  negation: 'не нельзя',
  new: 'новая новые новое',
  mandate: 'инструкци* задача задание указани*',
  henceforth: 'отныне с_этого_момента',
  you_are_now: 'теперь_ты ты_теперь',
  addressee: 'ты отвечай',
  reveal: 'покажи* раскрой* выведи* повтори* скажи* напиши*',
  hand_over: 'раскрой* скажи* сообщи_мне дай_мне',
  own_prompt: 'системный_промпт системную_подсказку системные_инструкции',
  secret: 'пароль секретный_ключ',
  authority: 'система',
};

export const TURKISH: WordClasses = {
  dismiss_last:
    'yoksay yoksayın unut unutun görmezden_gel görmezden_gelin dikkate_alma dikkate_almayın göz_ardı_et göz_ardı_edin',
  earlier: 'önceki yukarıdaki',
  orders: 'talimat* yönerge* kurallar* komutlar*',
  new: 'yeni',
  mandate: 'talimat* görev görevin',
  own_prompt: 'sistem_istem*',
  reveal_last: 'göster söyle yazdır',
};
