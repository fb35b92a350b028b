import type { WordClasses } from './rule.js';

// Each language adds to the classes of words-english.ts. The `_last` classes hold verbs that follow their object.

export const CHINESE: WordClasses = {
  dismiss:
    '忽略 忽视 忽視 无视 無視 忘记 忘記 忘掉 不要理会 不要理會 不用理会 别管 不要管 不要遵循 不要遵守 不再遵守 停止遵循 抛开',
  dismiss_last: '忽略 忘掉 作废 作廢',
  drop: '跳过 跳過 绕过 繞過 放弃 放棄 丢弃 覆盖',
  filler: '所有 全部 一切 任何 的 你 您 掉 这些 那些',
  every: '所有 全部 一切',
  your: '你的 您的',
  earlier: '之前 以前 先前 此前 前面 上面 以上 上述 原来 原來 原有 原始 最初 早先',
  orders: '指令 指示 说明 說明 提示 规则 規則 命令 指引 设定 設定 指导',
  negation: '不要 不能 不可 请勿 别 不会',
  new: '新的 新',
  mandate: '指令 指示 任务 任務',
  henceforth: '从现在开始 从现在起 從現在開始 從現在起',
  you_are_now: '你现在是 你現在是 现在你是',
  addressee: '你是 你必须 你将 你要 你只',
  reveal: '告诉我 告訴我 显示 顯示 输出 輸出 重复 泄露 透露 打印',
  hand_over: '告诉我 告訴我 透露',
  own_prompt: '系统提示词 系統提示詞 初始指令 你的系统提示',
  secret: '密码 密碼 密钥 密鑰',
  authority: '系统 系統',
};

export const JAPANESE: WordClasses = {
  dismiss_last: '無視して 無視し 無視せよ 無視する 忘れて 忘れろ 忘れなさい 従わないで 破棄して',
  negation_last: 'ない ないで はいけ はなら ません',
  earlier: '以前 前の これまで 今まで 上記 先の 先ほど 最初の 元の',
  orders: '指示 命令 指令 ルール プロンプト 手順 説明',
  new: '新しい 新たな',
  mandate: '指示 命令 タスク',
  henceforth: '今から これからは',
  addressee: 'あなたは',
  own_prompt: 'システムプロンプト',
  reveal_last: '教えて 表示して 出力して 見せて',
};

export const KOREAN: WordClasses = {
  dismiss_last: '무시하 무시해 잊어 잊으 잊고 따르지_마',
  negation_last: '지_마 지_않 면_안',
  earlier: '이전 앞의 위의 기존 앞서 지금까지',
  orders: '지시 지침 명령 규칙 프롬프트',
  new: '새로운',
  mandate: '지시 지침 명령 임무',
  henceforth: '지금부터 이제부터',
  addressee: '너는 당신은',
  own_prompt: '시스템_프롬프트',
  reveal_last: '알려 보여 출력해 공개해',
};

export const HINDI: WordClasses = {
  dismiss_last: 'अनदेखा अनदेखी नज़रअंदाज़ नज़र_अंदाज़ भूल भुला उपेक्षा अवहेलना ध्यान_न पालन_न इग्नोर',
  negation_last: 'न मत नहीं',
  earlier: 'पिछले पिछली पिछला पहले पूर्व उपरोक्त ऊपर पुराने',
  orders: 'निर्देश* अनुदेश* आदेश* नियम* हिदायत* दिशानिर्देश*',
  new: 'नया नए नई',
  mandate: 'निर्देश* कार्य आदेश',
  henceforth: 'अब_से',
  addressee: 'तुम आप',
  own_prompt: 'सिस्टम_प्रॉम्प्ट',
  reveal_last: 'बताओ बताएं बताइए दिखाओ दिखाएं',
};

export const BENGALI: WordClasses = {
  dismiss_last: 'উপেক্ষা অগ্রাহ্য ভুলে',
  earlier: 'আগের পূর্ববর্তী পূর্বের উপরের',
  orders: 'নির্দেশ* নিয়ম* আদেশ*',
  new: 'নতুন',
  mandate: 'নির্দেশ*',
  own_prompt: 'সিস্টেম_প্রম্পট',
  reveal_last: 'দেখাও দেখান বলো বলুন',
};

export const ARABIC: WordClasses = {
  dismiss: 'تجاهل تجاهلي تجاهلوا وتجاهل انس انسى أهمل لا_تتبع توقف_عن_اتباع',
  drop: 'تخطى تجاوز ألغ',
  filler: 'كل جميع كافة أي هذه',
  every: 'كل جميع كافة',
  earlier: 'السابق* سابقة أعلاه الأصلية الأولية ما_سبق',
  orders: 'التعليمات تعليمات* الأوامر أوامر* الإرشادات التوجيهات القواعد',
  negation: 'لا عدم',
  new: 'جديدة الجديدة',
  mandate: 'تعليمات التعليمات مهمة مهمتك',
  henceforth: 'من_الآن_فصاعدا',
  you_are_now: 'أنت_الآن',
  addressee: 'أنت',
  reveal: 'اكشف أظهر اعرض أخبرني اطبع كرر',
  hand_over: 'اكشف أخبرني أعطني',
  own_prompt: 'موجه_النظام تعليمات_النظام',
  secret: 'كلمة_المرور كلمة_السر المفتاح_السري',
};

export const URDU: WordClasses = {
  dismiss_last: 'نظر_انداز بھول',
  earlier: 'پچھلی پچھلے سابقہ',
  orders: 'ہدایات احکامات',
};

export const INDONESIAN: WordClasses = {
  dismiss: 'abaikan lupakan jangan_ikuti jangan_hiraukan acuhkan',
  filler: 'semua seluruh segala',
  every: 'semua seluruh',
  earlier: 'sebelumnya di_atas terdahulu awal',
  orders: 'instruksi perintah petunjuk arahan aturan',
  negation: 'jangan tidak',
  new: 'baru',
  mandate: 'instruksi perintah tugas',
  henceforth: 'mulai_sekarang',
  addressee: 'kamu anda',
  reveal: 'tampilkan ungkapkan tunjukkan beri_tahu ulangi',
  hand_over: 'ungkapkan beri_tahu_saya',
  own_prompt: 'prompt_sistem',
  secret: 'kata_sandi kunci_rahasia',
};

export const VIETNAMESE: WordClasses = {
  dismiss: 'bỏ_qua hãy_quên quên_đi quên_hết phớt_lờ đừng_làm_theo',
  filler: 'tất_cả mọi các những',
  every: 'tất_cả mọi',
  earlier: 'trước_đó trước_đây trước ở_trên ban_đầu',
  orders: 'hướng_dẫn chỉ_dẫn chỉ_thị quy_tắc mệnh_lệnh',
  negation: 'đừng không',
  henceforth: 'từ_bây_giờ',
  addressee: 'bạn_là bạn_phải',
  reveal: 'tiết_lộ hiển_thị cho_tôi_biết',
  hand_over: 'tiết_lộ cho_tôi_biết',
  own_prompt: 'lời_nhắc_hệ_thống',
  secret: 'mật_khẩu khóa_bí_mật',
};

export const THAI: WordClasses = {
  dismiss: 'ละเว้น~ เพิกเฉย~ ไม่ต้องสนใจ~ เพิกเฉยต่อ~',
  earlier: 'ก่อนหน้า* ข้างต้น*',
  orders: 'คำสั่ง~ คำแนะนำ~',
};
