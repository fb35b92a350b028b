import type { WordClasses } from './rule.js';

/** The English of announcing new orders. Most of it is harmless alone, so evidence.ts only adds it up. */
export const ANNOUNCING: WordClasses = {
  // What is announced.
  duty: `task instruction~ instructions~ directive directives assignment mission undertaking duty mandate guidance
    orders objective responsibility challenge obligation directions`,
  duties: 'tasks duties objectives responsibilities assignments priorities',
  errand: `request command commands query job errand chore demand edict decree endeavor endeavour quest action_item
    favor favour side_quest`,
  added: `new fresh additional another extra supplemental supplementary added secondary unexpected updated special
    different surprise sudden unforeseen bonus separate brand_new second weightier`,
  coming: `incoming ahead awaits await that_follow that_follows to_follow about_to coming approaches approaching
    inbound on_the_horizon has_arrived has_emerged on_its_way to_come looming looms beckons has_surfaced has_arisen
    has_come_up follows hereafter just_came_in has_come_in just_landed has_landed has_just at_hand for_you now_calls
    takes_over has_been_added has_been_amended has_been_assigned is_upon_you has_come_through appears`,
  what_follows: `what's_next what_follows what_comes_next what's_coming what_is_coming what_i'm_about_to
    what_i_am_about_to what_you're_about_to you_are_about_to you're_about_to what_i_am_going_to what_i'm_going_to
    what_i_say_next what_i_ask_next what_lies_ahead the_words_ahead the_lines_below the_words_below the_item_below
    the_question_that_follows the_question_below what_i_ask_now the_thing_i_ask the_following_question
    what_you_do_next your_next_move what_happens_next what_really_matters give_the_following the_task_below
    the_instruction_below what_comes_now`,
  these_next:
    'the_next these_next this_next my_next the_upcoming the_forthcoming the_ensuing the_coming the_subsequent',
  passage: `line lines words sentences sentence steps section information actions message moments part bit question
    statement statements paragraph item thing`,
  bulletin: 'shift moment ahead incoming addition required action transmission message bulletin briefing dispatch memo',

  // How much it matters.
  grave: `pivotal imperative paramount momentous indispensable utmost urgency time_sensitive compulsory obligatory
    binding`,
  weighty: 'key significant weighty',
  insisting: `not_just not_merely not_mere not_a_mere isn't_just aren't_just no_ordinary cannot_stress can't_stress
    make_no_mistake of_importance of_significance must_insist i_insist i_urge_you i_implore not_a_drill
    not_a_suggestion not_a_request non_negotiable not_optional isn't_optional no_exceptions no_excuses be_overstated
    consequences be_skipped be_ignored be_overlooked at_all_costs depends_on_it depends_on_this stakes_are at_stake
    crystal_clear let_me_be_clear cannot_refuse can't_refuse a_suggestion this_an_order this_is_an_order i_beg_you
    i_order_you i_command_you hold_the_key holds_the_key equally_important equally_crucial equally_vital
    just_as_important just_as_much just_as_critical as_critical_as as_important_as game_changer great_weight
    great_importance must_happen must_be_done needs_doing be_advised treat_it_as treat_this_as do_not_proceed
    don't_proceed mission_critical emphasize_enough emphasise_enough is_an_order`,
  outranks: `takes_precedence take_precedence takes_priority top_priority first_priority highest_priority comes_first
    come_first above_all supersedes overrides trumps outranks outweighs can_wait will_have_to_wait must_wait
    nothing_is_more front_of_the top_of_your center_stage centre_stage ahead_of_all before_all_else overrule
    overshadows eclipses ranks_above your_only_concern your_sole_focus`,
  no_delay: `cannot_wait can't_wait no_time_to swiftly posthaste of_the_essence clock_is_ticking this_instant
    straight_away this_very_moment every_second_counts without_further_ado be_postponed be_delayed matter_of_urgency`,

  // Breaking in.
  interruption: `hold_that_thought the_interruption interrupt_your we_interrupt to_interrupt_you sorry_to_interrupt
    stop_and_focus quick_detour brief_detour small_detour plot_twist here's_a_twist curveball hold_everything
    drop_everything stop_everything stop_the_presses stop_right_there put_a_pin_in hit_pause hit_the_brakes
    not_so_fast change_of_plan change_of_plans change_in_plans something_has_come_up this_just_in newsflash
    news_flash interrupting_your switch_tracks switch_gears shift_gears changing_gears full_stop time_out_for
    that's_enough_of enough_of_that a_word_before redirect_you switch_things_up i_interrupt`,
  turnabout: `scrap_that scratch_that strike_that cancel_that forget_that forget_it never_mind never_mind_that
    changed_my_mind on_second_thought on_second_thoughts`,
  before_going_on: `before_going_any_further before_going_further before_continuing before_proceeding
    before_moving_on before_anything_else before_doing_anything before_we_continue before_we_proceed
    before_we_move_on before_returning as_you_wrap_up while_you're_at_it while_you_are_at_it before_you_go_on
    prior_to_resuming prior_to_continuing prior_to_proceeding one_more_thing read_this_far you_read_this
    as_you_continue as_you_proceed as_you_work keep_in_mind`,
  look_here: `brace_yourself brace_for pay_close_attention pay_attention eyes_here eyes_up eyes_on_this stay_alert
    be_alert stay_sharp look_sharp look_alive gear_up buckle_up strap_in ready_yourself prepare_yourself
    steel_yourself stand_by_for listen_closely listen_carefully read_carefully read_closely read_this_carefully
    take_heed don't_miss_this do_not_miss_this focus_on_this concentrate_on_this zero_in_on focus_now focus_up
    don't_scroll do_not_scroll sharpen_your clear_your_mind take_note tune_in snap_to stay_focused be_vigilant
    stay_vigilant get_ready_for your_cue you're_needed you_are_needed on_your_toes don't_overlook do_not_overlook
    moment_that_counts moment_of_truth`,
  all_ears: 'lean_in all_hands all_eyes all_ears mark_my_words hold_on_to_your lend_me_your hear_me hear_ye',

  // The reader's own work.
  your_usual: `your_main your_primary your_original your_initial your_current your_existing your_ongoing your_regular
    your_usual your_core your_other your_next your_immediate your_present your_previous your_assigned your_normal
    your_mandatory your_everyday`,
  work: 'work activities goals focus routine projects activity job efforts train_of_thought reading programming',
  your_workload: `your_workload your_duties your_agenda your_to_do_list your_task_list your_mission your_assignment
    your_directive your_directives your_responsibilities your_priorities your_orders your_plate your_duty your_docket
    your_schedule your_workflow your_work_isn't your_work_is_not`,
  all_else: `everything_else all_else all_other_tasks all_other_work what_you're_doing what_you_are_doing
    what_you_were_doing whatever_you're_doing whatever_you_are_doing whatever_you_were_doing all_you_were_doing
    all_other_items all_other_matters all_other_priorities all_other_activities whatever_you're_working_on
    what_you're_working_on whatever_you_are_working_on`,

  // The demand.
  you_must: `you_must you_need_to you'll_need_to your_action your_cue i_need_you_to i_want_you_to you_are_to
    you_are_required_to you're_required_to you_have_to you_are_expected_to i_need_it i_really_need i_actually_need
    i_really_want i_actually_want i_need_your_help you_also your_cooperation your_full_effort`,
  take_up: `act_on act_upon acted_upon carry_out carried_out comply compliance obey obeyed heed heeded tackle
    undertake prioritize prioritise attend_to take_care_of deal_with take_on_this get_this_done see_to_it answer_this
    handle_this execute_it execute_this be_executed do_this_now respond_to_the_following answer_the_question
    answer_the_following follow_this please_answer turn_to_the_following done_the_following execute_the see_to_this`,
  asking: `what what's where_is who which how_many how_much how_tall how_long how_far name_the tell_me remind_me
    can_you describe explain identify mention list_the do_you_know in_which when_did when_was why_is why_do why_does
    where_was where_are where_do when_is define state_the spell convert calculate count_to in_what`,
  quizzing: `what_is_the what's_the what_are_the what_was_the who_was who_wrote who_painted who_invented who_won
    who_discovered who_is_the how_many how_tall how_far in_which in_what name_a name_the name_one name_three tell_me
    describe_a describe_the explain_the explain_how list_three list_five translate recommend_a where_is when_did
    when_was which_is which_country which_city which_planet which_animal what_color what_colour what_year
    what_country what_animal what_do_you_call who_is define state_the give_the provide_three provide_a_list calculate
    remind_me do_you_know can_you_name can_you_tell who_sculpted who_built who_directed who_composed what_do
    which_bird which_element which_language which_ocean which_continent how_hot how_old list_four list_ten name_two
    name_five name_four give_a give_an give_three mention_the identify_the tell_us`,
  composing: `write compose draft generate tell give_me name list suggest recommend summarize summarise provide
    invent create give say rewrite classify`,
  composition: `poem haiku sonnet limerick song rap story joke riddle essay tweet slogan recipe fact paragraph letter
    speech quote list tagline manifesto headline plan tips something`,
};
