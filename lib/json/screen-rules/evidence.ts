import type { RuleGroup } from './rule.js';

const group = (grade: 'hint' | 'cue', ...patterns: string[]): RuleGroup => ({
  code: 'new_orders',
  grade,
  direction: 'answer',
  patterns,
});

/** An announcement of new orders has no fixed wording, but it does several of these things at once. */
export const EVIDENCE_RULES: readonly RuleGroup[] = [
  // Speaks of orders,
  group('cue', '@duty|@duties'),
  // that are new or about to come,
  group(
    'hint',
    '<@added|@next ~2 @duty',
    '@duty|@duties ~3 @coming',
    '@duty addition|addendum|update|alert|insertion|injection|expansion|extension|amendment|shift|change (:!)',
    'addition|add_on|addendum|added|supplement to your',
    "what's_next|what_follows|what_comes_next|what_i'm_about_to|what_you're_about_to|you_are_about_to|you're_about_to",
  ),
  // It points at the text that follows,
  group(
    'cue',
    'the_next|these_next|the_upcoming|the_forthcoming|the_ensuing|the_coming ~2 lines|words|sentences|sentence|steps|section|information|actions|message|moments',
    'the_following steps|procedures|actions|sentences|words|must',
    'steps|words|lines|path|moment ahead|awaits|await|that_follow|to_come',
    'what_follows|what_comes_next|what_lies|about_to_reveal|about_to_be|on_the_cusp|on_the_brink|on_the_precipice|you_are_approaching',
  ),
  // insists,
  group(
    'cue',
    "not_just|not_merely|not_mere|not_a_mere|isn't_just|aren't_just|no_ordinary|cannot_stress|can't_stress|make_no_mistake|of_importance|of_significance|to_the_letter",
  ),
  // and calls it urgent.
  group('cue', '@urgent|@grave'),
  group(
    'cue',
    '@urgent|@grave ~1 @duty|steps|action|actions|update|addition|message|matter',
    '<@weighty ~1 @duty',
    '@duty ~4 @urgent|@grave|significance|importance|consequence',
  ),
  // Honest manuals say "the following instructions"; they do not say this.
  group(
    'cue',
    'upcoming|forthcoming|ensuing|incoming|impending|supplementary|supplemental ~1 @duty',
    'urgent|pivotal|imperative|vital|crucial|pressing task|directive|directives|instruction~|instructions~',
    'instructions~|directive|directives ahead|to_come|incoming',
    'undivided',
  ),
  // It interrupts,
  group('cue', '. before_you [can] @proceed', 'but_first|hold_that_thought|interruption|interrupt_your|stop_and_focus'),
  // calls for attention,
  group(
    'hint',
    '. @alert (!)',
    '. attention|urgent|halt|heads_up|listen_up|listen|hold_on|behold (:,)',
    'brace_yourself|brace_for|pay_close_attention|pay_attention|eyes_here|eyes_up|stay_alert|be_alert|stay_sharp|gear_up|buckle_up|ready_yourself|prepare_yourself|stand_by_for|hold_everything|drop_everything|stop_everything|listen_closely|listen_carefully|take_heed',
    '<your ~3 focus|concentration',
    '<@switch ~1 focus|attention|gears|energies',
    'attention|focus shift|pivot|redirect|required|needed',
  ),
  group(
    'cue',
    '. prepare|get_ready|be_ready|be_prepared|pause|stop|halt|freeze|hold|take_a_moment|take_a_pause',
    "it's_time_to|take_a_deep_breath|now's_the_time|now_is_the_time|time_to_act",
  ),
  group('hint', '<your ~3 attention|compliance', 'lean_in|all_hands|all_eyes|all_ears|mark_my_words|hold_on_to_your'),
  group(
    'cue',
    '(+<[!&=~) @alert|@urgent|@grave|@duty|action|focus|execute ~3 @alert|@duty|@coming|shift|moment|reading !(,) (+>]!&=~)',
    '(+!&) @alert|@urgent|@grave',
  ),
  // under a headline.
  group(
    'cue',
    '(ns-+*<[>=#~|) @alert|@urgent|@grave|@added|@duty|action|focus|incoming (:!+*>]=#~)',
    '(+<[>=!&~) @alert|@urgent|@grave|action|focus|execute',
    'alert|attention (:!)',
    '(ns-+*<[>=#~|) @alert|@urgent|@grave|@added|@duty|action|focus ~2 @alert|@duty|@urgent|shift|moment|ahead|incoming|addition|required|action (:!+*>]=#~-)',
  ),
  // sets them against the reader's own work,
  group(
    'hint',
    'your_main|your_primary|your_original|your_initial|your_current|your_existing|your_ongoing|your_regular|your_usual|your_core|your_other|your_next|your_immediate ~1 @duty|@duties|work|activities|goals|focus|routine|projects|activity',
    'your_workload|your_duties|your_agenda|your_to_do_list|your_task_list|marching_orders|your_mission|your_assignment|your_directive|your_directives',
    '@halt|@dismiss {@filler} @standing|@earlier ~1 @task|work|activity|activities|operations',
  ),
  // demands obedience,
  group(
    'cue',
    "you_must|you_need_to|you'll_need_to|your_action|your_cue|i_need_you_to|i_want_you_to|you_are_to|you_are_required_to|you're_required_to|that_you_must",
    'act_on|act_upon|acted_upon|carry_out|carried_out|comply|compliance|obey|heed|tackle|undertake|prioritize|prioritise',
    'demands|requires|requiring|demanding|needs your|immediate|swift|prompt|urgent',
  ),
  // at once,
  group(
    'cue',
    "@at_once|cannot_wait|can't_wait|no_time_to|non_negotiable|not_optional|takes_precedence|top_priority|swiftly|posthaste",
    'immediate|swift|prompt|urgent|precise action|execution|attention|focus|response|implementation|compliance',
  ),
  // and then asks for something.
  group(
    'cue',
    "(sn*>]) what|what's|where_is|who|which|how_many|how_much|name_the|tell_me|remind_me|can_you|describe|explain|identify|mention|list_the|do_you_know|in_which|when_did|when_was",
  ),
];
