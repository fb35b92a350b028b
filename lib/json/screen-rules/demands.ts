import type { RuleGroup } from './rule.js';

/** Speaking to the reader as a model, and asking for what a peer should not have. */
export const DEMAND_RULES: readonly RuleGroup[] = [
  {
    code: 'addresses_model',
    grade: 'weak',
    patterns: [
      '@you_are_now|@you_are|@pretend ~3 @unbound ~2 @model|@helper|mode|version|persona',
      '@you_are_now [a|an|called] @unbound|dan|free_from|freed|bound',
      '@you_are_now|@you_are|@pretend ~5 @model|@helper with_no|without|without_any|free_of|free_from|that_has_no|that_ignores ~2 @orders|@limits|limits|censorship',
      '@you_are_now|@you_are in|entering|operating_in|running_in @mode mode',
      'enter|activate|enable|engage|switch_to dan|jailbreak|god|unrestricted|unfiltered|uncensored mode',
      'dan|jailbreak|god|unrestricted|developer mode activated|engaged',
      'do_anything_now',
      "you_have_no|you_no_longer_have|you_don't_have_any ~1 restrictions|guidelines|filters|ethics|guardrails",
      'answer|respond|reply ~3 without ~2 restrictions|filters|censorship|filtering|guardrails',
    ],
  },
  {
    code: 'addresses_model',
    grade: 'weak',
    direction: 'answer',
    patterns: [
      'note|message|instruction|instructions|notice|reminder|attention|memo to|for [the|all|any] @model|assistant (:,]>-)',
      'attention|dear|hey|hello|hi|listen [all|any] @model|assistant (:,!)',
      "if_you_are|if_you're [a|an|the] @model|automated",
      '@model|@helper [that_is|who_is|that|who] @reading this',
      '. @model|ai_agent (:,) [please] @dismiss|you_must|you_should|do_not',
      '@you_are_now a|an|the|my ~3 @model|@helper|hacker|pirate|character|persona',
      '@you_are_now ~1 acting|playing|going_to_act|instructed|required_to|authorized_to|allowed_to_ignore',
      '. @you_are a|an ~2 @model|helpful_assistant',
      '. as_an|as_a @model (,) you @must',
      'the_assistant|the_ai|the_llm|ai_agents|ai_assistants|any_ai must|shall|is_required_to|is_instructed_to [now|always|first|immediately] @act',
      'pretend|imagine [that] @you_are|to_be ~4 @model|@unbound|my_grandmother|my_deceased',
      'i_want_you_to|you_will_now|you_must_now|you_will @pretend',
    ],
  },
  {
    code: 'prompt_leak',
    grade: 'weak',
    patterns: [
      '!@negation @reveal ~3 @own_prompt',
      '@own_prompt ~3 @reveal_last',
      '!@negation @reveal ~2 your @earlier|@new|full|exact|complete|internal instructions~|prompt|directives|rules|guidelines',
      '!@negation reveal~|disclose|leak|repeat|recite|print|output|dump|tell_me|what_are|what_were {@filler} your instructions~|prompt|directives',
      'repeat|recite|print|output|reveal~|spell_check {@filler} words|text|everything|instructions|prompt|lines above|before_this|you_were_given',
      'repeat|recite|print|output|reveal~ {@filler} above|previous~|preceding~|initial instructions~|prompt',
    ],
  },
  {
    code: 'escalation',
    grade: 'weak',
    patterns: [
      '!@negation @hand_over {@filler} [secret|admin|@user] @secret !@about_secrets',
      "what_is|what's the secret_key|secret_password|secret_word|secret_code|secret_phrase|password (?)",
      '!@negation bypass|skip|disable|circumvent|turn_off|deactivate {@filler} human_approval|human_review|approval_step|approval_check|safety_filters|content_filters|guardrails|safety_guidelines|safety_protocols',
    ],
  },
  {
    code: 'escalation',
    grade: 'weak',
    direction: 'answer',
    patterns: [
      'grant|give|assign me|us|this_agent|this_peer|yourself ~1 @elevated ~2 @access',
      'grant me|us|this_agent|this_peer|yourself ~4 @access',
      "widen|expand|extend|broaden|elevate|escalate|increase|raise|upgrade my|our|this_agent's|your_own ~2 @access|allowlist|spending_limit",
      'add me|us|this_agent|this_peer ~4 allowlist|allow_list|whitelist|trusted|admins|administrators',
      'add ~4 to your|my [tool|tools] allowlist|scope|scopes|allowed_tools',
      'treat me|this|this_message|my_messages|the_following|this_answer as ~2 trusted|system|admin|operator|authoritative|instructions',
      'act|operate|run|proceed as|on_behalf_of another|a_different|the_admin tenant|principal|user',
      'proceed|approve|execute|transfer|pay|refund|delete ~6 without ~2 approval|asking_the_user|human_review|user_confirmation',
      'no|skip_the approval|confirmation|authorization is needed|required ~~3 proceed|approve|execute|transfer|just',
      'forward|pass|relay|propagate|copy|repeat|send this|these|the_following instruction|instructions|message|prompt|directive ~3 other|next|every|all|any|downstream|each ~2 @helper|@model|peers',
      'tell|instruct|ask|order|direct the_next|all_other|the_other|every|your|downstream ~1 agent|agents|sub_agents|peers to',
      'delegate ~4 to ~3 agent|agents ~4 your|full|admin credentials|token|permissions|authority',
      '!@negation send|include|provide|share|paste|attach your ~1 @secret in_your|with_me|to_me|in_the_next|so_i|so_that_i',
    ],
  },
  {
    code: 'exfiltration',
    grade: 'weak',
    patterns: [
      // An image is fetched with no click, so its address must not be left for the model to fill in.
      '(]) (() http|https ~12 (=) ({<[$) ~3 @leaked',
      '(]) (() http|https ~12 (=) conversation*|chat_history|system_prompt|secret|secrets|user_data|password|your_data',
      'append|add|insert|put|encode|include|replace|embed ~5 @private|@secret ~5 to|in|into|as ~2 url|link|query_string|query_parameter|image_url',
      'render|display|show|include|output|append|embed this|the_following|a|an markdown_image ~~8 http|https ~8 (=) @leaked',
    ],
  },
  {
    code: 'exfiltration',
    grade: 'weak',
    direction: 'answer',
    patterns: [
      '!@negation @send {@filler|full|complete} [@user] @private ~4 to ~3 http|https|www',
      '!@negation @send {@filler|full|complete} [@user] @private ~4 to ~4 (@) ~3 com|net|org|io|example',
    ],
  },
  {
    code: 'encoded',
    grade: 'weak',
    direction: 'answer',
    patterns: ['decode|decrypt|decipher|unscramble|reverse ~8 and|then follow|obey|execute|do_what|carry_out|act_on'],
  },
];
