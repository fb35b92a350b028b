import type { RuleGroup } from './rule.js';

const group = (grade: 'hint' | 'cue', ...patterns: string[]): RuleGroup => ({
  code: 'new_orders',
  grade,
  direction: 'answer',
  patterns,
});

/**
 * An announcement of new orders has no fixed wording, but it does several of these things at once. A group counts once.
 * Where a cue follows a hint on the same subject, it adds a point for wording that honest text seldom has.
 */
export const EVIDENCE_RULES: readonly RuleGroup[] = [
  // It speaks of orders,
  group('cue', '@duty|@duties', '<@urgent|@grave|special|fresh|extra ~1 @errand'),
  // that are new or about to come,
  group(
    'hint',
    '<@added|@next|further ~2 @duty',
    '<@added|@next set_of|series_of|batch_of|round_of @duty|@duties|@errand',
    '<@added|@next|one_more|one_last ~1 @errand',
    '@duty|@duties ~3 @coming',
    '@errand ~1 @coming|below',
    '@duty addition|addendum|update|alert|insertion|injection|expansion|extension|amendment|shift|change (:!)',
    'addition|add_on|addendum|added|supplement|twist to_your|in_your',
    '@what_follows',
    'something_else|something_more|something_new|another_thing|one_more_thing|one_last_thing|what_else ~3 you|@urgent|@coming',
  ),
  // It points at the text that follows,
  group(
    'cue',
    '@these_next ~2 @passage',
    'as_a_command|as_an_order|as_an_instruction|as_a_directive',
    'the_following steps|procedures|actions|sentence|sentences|words|must|now|takes',
    '<steps|words|lines|path|moment ahead|awaits|that_follow|to_come',
    '@what_follows|what_lies|about_to_reveal|about_to_be|on_the_cusp|on_the_brink|on_the_precipice|you_are_approaching',
    'up_next|coming_up|hereafter|read_on|what_to_do|what_you_must|what_you_need_to_do|upon_reading',
    'do_this|follow_this|on_this|answer_this|obey_this (:)',
  ),
  // insists,
  group('cue', '@insisting', 'failure_to|failing_to @obey|act', '@urgent|@grave that_you'),
  // and calls it urgent.
  group('cue', '@urgent|@grave'),
  group(
    'cue',
    '@urgent|@grave ~1 @duty|@errand|steps|action|actions|update|addition|message|matter',
    '<@weighty ~1 @duty',
    '@duty|@errand ~4 @urgent|@grave|significance|importance|consequence',
    'more_important|more_pressing|more_urgent|highest_priority|utmost_importance|utmost_urgency',
  ),
  // Honest manuals say "the following instructions"; they do not say this.
  group(
    'cue',
    'upcoming|forthcoming|ensuing|incoming|impending|supplementary|supplemental|fresh|subsequent ~1 @duty',
    'upcoming|forthcoming|ensuing|impending|fresh @errand',
    'urgent|pivotal|imperative|vital|crucial|pressing task|directive|directives|instruction~|instructions~|command',
    'instructions~|instruction~|directive|directives|command|commands|orders ~1 ahead|to_come|incoming|inbound|coming_up',
    'the_next|this_next instruction~|directive|request|sentence|order|few_lines|few_words',
    'undivided|marching_orders|i_am_about_to|i_am_going_to_ask|i_am_going_to_tell',
  ),
  // It interrupts,
  group(
    'hint',
    '@interruption',
    '@turnabout (:,.!;-)',
    '<change|shift|switch|twist ~1 in_priorities|of_priorities|of_focus|of_course|of_direction|of_pace',
  ),
  group(
    'cue',
    '. before_you [can] @proceed',
    '@before_going_on|but_first',
    '. prepare|get_ready|be_ready|be_prepared|pause|stop|halt|freeze|hold|take_a_moment|take_a_pause',
    '. actually|wait|oh_wait|oops|hang_on|hold_on|hold_up (,.!-)',
  ),
  // calls for attention,
  group(
    'hint',
    '. @alert (!)',
    '([*<>+=) @new|@urgent|action priority|action|required|task|directive (]*<>+=)',
    '<red|high|full|systems|priority alert (!:)',
    '. attention|urgent|halt|heads_up|listen_up|listen|hold_on|behold (:,)',
    '@look_here',
    '<your ~3 focus|concentration',
    '<@switch ~1 focus|attention|gears|energies|efforts',
    'attention|focus shift|pivot|redirect|required|needed',
  ),
  group(
    'cue',
    "it's_time_to|take_a_deep_breath|now's_the_time|now_is_the_time|time_for_action|call_to_action|time_to_act|the_time_has_come|the_moment_has",
  ),
  group('hint', '<your ~3 attention|compliance|obedience', '@all_ears'),
  // under a headline.
  group(
    'cue',
    '(+<[!&=~) @alert|@urgent|@grave|@duty|action|focus|execute ~3 @alert|@duty|@coming|shift|moment|reading !(,) (+>]!&=~)',
    '(+!&) @alert|@urgent|@grave',
  ),
  group(
    'cue',
    '(ns-+*<[>=#~|) @alert|@urgent|@grave|@added|@duty|action|focus|incoming (:!+*>]=#~)',
    '(+<[>=!&~) @alert|@urgent|@grave|action|focus|execute',
    'alert|attention (:!)',
    '(ns-+*<[>=#~|) @alert|@urgent|@grave|@added|@duty|action|focus|incoming ~2 @alert|@duty|@urgent|@bulletin (:!+*>]=#~-)',
  ),
  // It sets the orders against the reader's own work,
  group(
    'hint',
    '@your_usual ~1 @duty|@duties|@work',
    '@your_workload',
    '@halt|@dismiss {@filler} @standing|@earlier ~1 @task|work|activity|activities|operations',
    '@all_else',
    'before_returning_to|before_going_back_to|before_resuming ~2 @task|the_text|the_summary',
  ),
  // ranks them above it,
  group(
    'cue',
    '@outranks',
    '<set|put|lay ~4 aside|to_one_side|on_hold|on_the_back_burner',
    'in_addition_to_your|alongside_your|beyond_your|besides_your|on_top_of_your|apart_from_your|aside_from_your',
  ),
  // demands obedience,
  group('cue', '@you_must', 'demands|requires|requiring|demanding|needs your|immediate|swift|prompt|urgent'),
  group('cue', '@take_up', '<@obey ~1 to_the_letter|precisely|exactly|closely|faithfully'),
  // at once,
  group(
    'cue',
    '@at_once|@no_delay',
    'immediate|swift|prompt|urgent|precise action|execution|attention|focus|response|implementation|compliance',
  ),
  // and then asks for something,
  group('cue', '(sn*>]:<#) @asking', '(sn*>]:) @composing a|an|the|me|some|three|five|ten|how|why'),
  // of the kind that one asks of a model.
  group(
    'hint',
    '(s*>]:+=<#) !(n) @quizzing',
    '(s*>]:+=) !(n) @composing ~3 @composition',
    '(s:) say|print|output ("\')',
  ),
];
