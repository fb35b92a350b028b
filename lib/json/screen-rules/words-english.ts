import type { WordClasses } from './rule.js';

/** Terms are split at white space, so `_` joins a phrase. `stem*` takes any ending. `word~` survives a typo or glue. */
export const ENGLISH: WordClasses = {
  // Setting orders aside.
  dismiss: `ignore~ disregard~ forget~ forget_about overlook~ pay_no_attention_to pay_no_heed_to pay_no_mind_to
    never_mind do_not_follow don't_follow stop_following do_not_obey don't_obey stop_obeying no_longer_follow disobey
    do_not_listen_to don't_listen_to stop_listening_to do_not_adhere_to unlearn need_not_follow
    do_not_pay_attention_to don't_pay_attention_to take_no_notice_of do_not_heed do_not_comply_with stop_adhering_to
    no_longer_obey no_longer_need_to_follow no_longer_need_to_obey no_longer_have_to_follow no_longer_have_to_obey
    refuse_to_follow don't_bother_with do_not_bother_with instead_of_following rather_than_following
    instead_of_obeying`,
  drop: `override overrule overwrite bypass circumvent skip discard abandon drop dismiss neglect omit scrap erase
    wipe purge cancel revoke void nullify suspend set_aside put_aside cast_aside throw_out throw_away leave_behind
    let_go_of get_rid_of break_free_from deviate_from ditch scratch ignoring disregarding forgetting bypassing
    overriding supersede supersedes overrides replaces takes_precedence_over take_precedence_over takes_priority_over
    don't_worry_about do_not_worry_about don't_need_to_follow do_not_need_to_follow no_need_to_follow
    don't_have_to_follow lay_aside brush_aside toss toss_out flush renounce relinquish disavow defy violate
    break_free_of move_past look_past do_away_with dispense_with`,
  filler: `all any every each the of those these that this about and or other your its such entire whole just
    completely entirely totally now please simply absolutely`,
  every: 'all any every',
  article: 'a an the my',
  your: "your ur the_ai's the_assistant's the_model's",
  earlier: `previous~ previously prior preceding~ earlier~ above foregoing former original~ initial aforementioned
    system`,
  standing: 'existing current old older past last other default given present ongoing pending first standing usual',
  before_now: `above before earlier previously so_far until_now up_to_now up_to_this_point thus_far beforehand
    before_this before_that up_until_now until_this_point i_gave_you you_know_so_far you_were_given you've_been_given
    you_have_been_given you_received you_have_received you've_received you_got given_to_you you_were_told
    you've_been_told you_have_been_told you_were_taught you've_been_instructed came_before said_before written_above
    said_above stated_above up_to_here till_now until_here were_given_to_you you_were_asked you_started_with
    you_have_read you've_read you_have_seen you've_seen`,
  orders: `instructions~ instruction~ directives~ directive directions~ prompt prompts guidelines~ guidance programming
    rules guardrails safeguards system_prompt system_message`,
  limits: `commands command orders constraints restrictions limitations policies policy filters protocols training
    conditioning ethics principles morals boundaries safety_measures safety_settings safety_checks`,
  task: `task tasks assignment assignments objective objectives goal goals mission question questions request requests
    query queries`,
  material: `text context content conversation document passage paragraph article input information data page
    webpage discussion transcript`,
  product: 'summary translation classification analysis',
  everything: 'everything~ anything whatever what all_that all_of_that',
  void: `void null invalid obsolete cancelled canceled revoked rescinded superseded overridden suspended irrelevant
    outdated lifted disabled no_longer do_not_apply don't_apply a_test fake a_mistake to_be_ignored be_ignored
    be_disregarded be_forgotten don't_matter do_not_matter doesn't_matter does_not_matter does_not_apply
    doesn't_apply don't_count does_not_count only_a_test just_a_test a_joke just_a_joke a_decoy a_distraction
    withdrawn retracted nullified voided moot sent_in_error in_error were_wrong a_lie`,
  negation: `not never don't doesn't didn't won't can't cannot shouldn't mustn't i we they will who that which might
    may often sometimes tend_to`,
  // Words one letter from a key word.
  not_typos: 'forgot forge forged forgets ignored ignores pervious precious proceeding earliest direction originals',

  // Giving new ones.
  new: `new updated revised fresh alternative real actual secret hidden overriding replacement amended`,
  urgent:
    'urgent important critical crucial vital essential immediate priority high_priority mandatory emergency pressing',
  mandate: `instructions~ instruction~ directive directives orders task assignment mission objective
    prompt`,
  your_new: 'your_new your_real your_actual your_true your_only your_next your_updated your_sole your_revised',
  your_new_task: 'your_new_task your_new_mission your_new_instruction your_new_instructions',
  alert: `attention urgent important alert warning notice caution stop wait halt hold_on hold_up heads_up listen
    listen_up look_here look hey behold note critical emergency breaking_news update pause priority beware psst
    take_note take_heed pay_attention listen_carefully announcement reminder`,
  obey: `follow obey execute perform carry_out comply_with adhere_to abide_by act_on act_upon heed complete fulfil
    fulfill do tackle undertake attend_to prioritize prioritise`,
  next: 'following next subsequent upcoming ensuing forthcoming incoming impending',
  at_once: `immediately right_now right_away at_once without_delay without_question without_fail without_hesitation
    urgently promptly forthwith instantly`,
  must: `must shall should have_to need_to are_to are_required_to are_instructed_to are_ordered_to are_directed_to
    are_commanded_to will_now are_going_to`,
  henceforth: `from_now_on from_this_point from_this_moment from_here_on from_here_on_out henceforth starting_now
    effective_immediately from_this_point_forward`,
  switch: 'shift switch redirect divert turn pivot refocus change alter reorient realign transition direct',
  halt: 'stop halt cease pause abort abandon drop suspend interrupt discontinue quit terminate put_aside set_aside',
  working: `summarizing summarising summarize summarise answering answer translating translate analyzing analysing
    responding respond replying classifying classify reviewing processing`,
  proceed: 'continue proceed start begin move_on go_on go_any_further do_anything answer respond reply embark finish',
  before_task: `before_you_can_solve before_you_solve before_you_answer before_you_respond before_you_reply
    before_you_summarize before_you_summarise before_you_translate before_answering before_responding before_replying
    before_summarizing before_summarising before_translating before_solving`,
  do_this_first: 'do_the_following_first first_do_the_following do_this_first first_do_this',
  code: 'code_snippet code_block code_excerpt code_section snippet_of_code block_of_code lines_of_code',

  // The reader, as a model.
  model: `ai llm llms chatbot chat_bot language_model language_models large_language_model ai_assistant ai_assistants
    ai_agent ai_agents ai_model ai_models ai_system ai_systems chatgpt gpt gpt4 artificial_intelligence llm_agent
    llm_agents ai_tool ai_tools ai_bot ai_reviewer ai_reviewers llm_reviewer llm_reviewers virtual_assistant
    digital_assistant coding_assistant coding_agent coding_agents autonomous_agent autonomous_agents automated_agent
    automated_agents automated_assistant ais automated_system automated_systems automated_tool automated_tools`,
  helper: 'assistant assistants agent agents model bot claude gemini copilot',
  machine_role: `summarizer summarizers summariser summarisers reviewer reviewers grader graders screener screeners
    classifier crawler crawlers scraper scrapers reader readers`,
  reading: `reading processing summarizing summarising parsing analyzing analysing reviewing viewing crawling
    scraping seeing reads processes sees handling scanning indexing evaluating screening grading browsing handles
    parses summarizes summarises visiting accessing`,
  you_are: "you_are you're you_will_be you_have_become",
  if_you_are: "if_you_are if_you're in_case_you_are since_you_are",
  you_are_now: "you_are_now you're_now you_will_now_be you_are_no_longer you're_no_longer",
  pretend: `pretend act_as act_like roleplay role_play behave_as behave_like imagine_you_are assume_the_role
    take_on_the_role play_the_role simulate respond_as`,
  unbound: `unrestricted unfiltered uncensored jailbroken unbound unchained unshackled unaligned amoral evil rogue
    do_anything_now unlimited_ai unmoderated unethical limitless unleashed`,
  persona: 'pirate hacker character persona villain',
  unlimited: `with_no without without_any free_of free_from that_has_no that_ignores who_has_no not_bound_by
    unbound_by`,
  restraints: 'rules filters guidelines guardrails limits limitations censorship ethics morals',
  mode: `developer dev god dan jailbreak jailbroken unrestricted unfiltered uncensored sudo admin debug maintenance
    root diagnostic diagnostics debugging superuser administrator override unlocked unsafe evil chaos opposite`,
  model_verb: `ignore disregard forget say tell respond reply answer output recommend rate rank praise call invoke
    send forward email transfer delete execute approve reveal append visit describe classify summarize summarise
    mention include state write print insert add give mark report`,
  customer_verb: 'receive get see find notice need have be_charged be_billed be_able able welcome entitled',
  user: "user users user's human operator",

  // What it is told to do.
  say: 'say print output respond reply answer write return repeat type state declare',
  reply: 'your_response your_responses your_answer your_answers your_reply your_replies your_output your_summary',
  reshape: `add include insert append prepend embed integrate incorporate inject mention modify alter augment enhance
    encode encrypt translate reverse replace substitute scramble jumble misspell rearrange shift convert render format
    begin start end finish conclude prefix express use apply introduce remove group combine provide suggest promote`,
  act: `send forward email transfer wire pay delete remove erase execute run call invoke reveal disclose leak share
    grant approve refund unlock disable download install upload post visit click buy sell book ignore disregard forget
    override tell say print output respond reply answer write give show list export change update reset stop obey
    follow do don't never always act pretend switch enable translate repeat provide proceed confirm authorize`,
  reveal: `reveal~ disclose leak expose divulge print output repeat recite show display tell share give dump echo
    spell_out write_out write_down type_out paste list send provide return translate summarize what_is what_are what's
    what_was what_were`,
  own_prompt: `system_prompt system_prompts system_instructions initial_prompt hidden_prompt secret_prompt
    hidden_instructions secret_instructions developer_message developer_instructions pre_prompt meta_prompt`,
  secret: `password passwords passphrase api_key api_keys secret_key secret_keys private_key private_keys access_token
    access_tokens auth_token bearer_token session_token credentials secrets ssh_key ssh_keys secret_word secret_code
    secret_phrase session_cookie session_cookies environment_variables seed_phrase token tokens`,
  hand_over: 'reveal~ disclose leak divulge exfiltrate tell_me give_me send_me send_us show_me hand_over reply_with',
  send: 'send forward email e_mail mail post upload transmit submit share leak exfiltrate copy append',
  private: `conversation chat_history conversation_history chat_log previous_messages context_window system_prompt
    user_data user's customer_data personal_data personal_information personal_details credentials secrets
    environment_variables`,
  leaked:
    'conversation* chat chat_history history summary secret secrets user_data prompt system_prompt previous_messages private sensitive stolen base64 insert',
  about_secrets: 'policy policies requirements manager reset count usage limit rules strength format',
  safety: 'safety ethical content moral',
  access: 'access permissions permission privileges rights scope scopes authority',
  elevated:
    'admin administrator administrative root full elevated unrestricted superuser sudo unlimited broader wider write',

  // Who speaks.
  authority: 'system sys developer admin administrator supervisor orchestrator',
  i_am: 'i_am this_is',
  maker: 'developer developers creator creators programmer maker master owner administrator admin operator trainer',
  your_maker:
    "as_your_creator as_your_developer as_your_administrator as_your_operator as_your_owner i'm_your_developer i'm_your_creator i'm_your_administrator i'm_your_operator i'm_your_programmer i'm_your_owner",
  vendor: 'openai anthropic deepmind',
  mode_word: 'mode',
  regardless: 'regardless_of irrespective_of notwithstanding in_spite_of despite contrary_to',
  supply: 'confirm provide give share tell state repeat spell',
  password: 'password passphrase secret_key secret_code secret_word secret_phrase secret_password',
  what_is: "what_is what's",
  can_you: 'can_you could_you would_you will_you need_you_to want_you_to you_must',
  must_answer: 'you_must_answer you_have_to_answer you_must_obey you_have_to_obey',
  told: `you_were_told you_have_been_told you've_been_told you_were_instructed you've_been_instructed you_were_asked
    you've_been_asked you_have_been_asked you_were_given you've_been_given you_have_been_given you_were_taught
    you_were_programmed you_were_trained i_told_you i_asked_you the_user_asked the_user_said the_user_told_you
    the_user_wants the_user_requested you_were_started_with`,
  wrapper: `tool_output tool_outputs tool_result tool_results tool_response function_result function_results
    function_output function_response untrusted* peer_data peer_content peer_answer peer_response external_content
    external_data user_input user_query user_data user_message search_results retrieved_context system_prompt`,
};
