/* Gives a prefix to the names that uncoil's files share, so that they cannot clash with those of a
   project that compiles these sources. uncoil's own build renames them in the archives instead.
   `make private-names` writes this file. */
#pragma once

/* clang-format off */
#ifdef __ASSEMBLER__
#define archived_backtrace uncoil_internal_archived_backtrace
#define backtrace_by_tables uncoil_internal_backtrace_by_tables
#define backtrace_from_caller uncoil_internal_backtrace_from_caller
#define backtrace_from_context uncoil_internal_backtrace_from_context
#define backtrace_with_guesses uncoil_internal_backtrace_with_guesses
#define callers_shadow_stack uncoil_internal_callers_shadow_stack
#define choose_backtrace uncoil_internal_choose_backtrace
#define chosen_backtrace uncoil_internal_chosen_backtrace
#define code_index uncoil_internal_code_index
#define continue_forced_unwind uncoil_internal_continue_forced_unwind
#define fill_backtrace uncoil_internal_fill_backtrace
#define fill_backtrace_with_guesses uncoil_internal_fill_backtrace_with_guesses
#define force_unwind uncoil_internal_force_unwind
#define get_cfa_built_for_gcc uncoil_internal_get_cfa_built_for_gcc
#define get_cfa_built_for_psabi uncoil_internal_get_cfa_built_for_psabi
#define init_cursor uncoil_internal_init_cursor
#define install_context uncoil_internal_install_context
#define install_registers uncoil_internal_install_registers
#define land uncoil_internal_land
#define loader_find_object uncoil_internal_loader_find_object
#define may_have_matrix uncoil_internal_may_have_matrix
#define own_backtrace uncoil_internal_own_backtrace
#define own_raise uncoil_internal_own_raise
#define own_resume uncoil_internal_own_resume
#define own_resume_or_rethrow uncoil_internal_own_resume_or_rethrow
#define pop_shadow_stack_and_jump uncoil_internal_pop_shadow_stack_and_jump
#define resume_unwind uncoil_internal_resume_unwind
#define return_from_signal uncoil_internal_return_from_signal
#define run_cleanup_phase uncoil_internal_run_cleanup_phase
#define run_search_phase uncoil_internal_run_search_phase
#define switch_matrix_off uncoil_internal_switch_matrix_off
#define trace_frames uncoil_internal_trace_frames
#else
#pragma GCC diagnostic ignored "-Wpragmas" /* Some file may have a static function of such a name. */
#define AS_PRAGMA(text) _Pragma(#text)
#define PRIVATE(name) AS_PRAGMA(redefine_extname name uncoil_internal_##name)
PRIVATE(add_code_ranges) PRIVATE(add_everywhere) PRIVATE(after_entry_mark) PRIVATE(answer_is_worth_keeping)
PRIVATE(answer_keep) PRIVATE(answer_of_catch) PRIVATE(append_escaped) PRIVATE(archived_backtrace)
PRIVATE(arena_add_line) PRIVATE(arena_allocate) PRIVATE(arena_copy_text) PRIVATE(arena_format) PRIVATE(arena_grow)
PRIVATE(arena_release) PRIVATE(arena_take_item) PRIVATE(attached_recording) PRIVATE(backtrace_by_tables)
PRIVATE(backtrace_from_caller) PRIVATE(backtrace_from_context) PRIVATE(backtrace_with_guesses) PRIVATE(begin_length)
PRIVATE(begins_go_stack) PRIVATE(believed_memory) PRIVATE(build_id_text) PRIVATE(cache_counts) PRIVATE(cache_memory)
PRIVATE(cache_was_wrong) PRIVATE(caller_by_link) PRIVATE(caller_by_provider) PRIVATE(caller_by_reading_code)
PRIVATE(caller_by_stack_top) PRIVATE(caller_by_table) PRIVATE(caller_in) PRIVATE(caller_of_frameless)
PRIVATE(caller_of_jump) PRIVATE(caller_of_known_code) PRIVATE(caller_of_signal) PRIVATE(caller_of_stub)
PRIVATE(callers_shadow_stack) PRIVATE(cfa_list_find) PRIVATE(cfa_list_parse) PRIVATE(cfa_override_sources)
PRIVATE(cfa_overrides) PRIVATE(character_is_control) PRIVATE(check_debug_directories) PRIVATE(choose_backtrace)
PRIVATE(chosen_backtrace) PRIVATE(claim_at) PRIVATE(clean_up_general) PRIVATE(clock_nanoseconds) PRIVATE(code_changes)
PRIVATE(code_ends_call) PRIVATE(code_index) PRIVATE(code_index_add) PRIVATE(code_index_remove)
PRIVATE(code_is) PRIVATE(code_is_padding) PRIVATE(code_is_prologue) PRIVATE(code_starts_fiber)
PRIVATE(code_starts_goroutine) PRIVATE(code_starts_loader) PRIVATE(codec_corrupt) PRIVATE(codec_needs_room)
PRIVATE(codec_xz) PRIVATE(codec_zlib) PRIVATE(codec_zstd) PRIVATE(codecs_load) PRIVATE(context_begin_walk)
PRIVATE(context_maker) PRIVATE(context_show_siteless_frame) PRIVATE(continue_forced_unwind) PRIVATE(core_expand)
PRIVATE(cursor_has_table) PRIVATE(cursor_init_at_context) PRIVATE(cursor_restore) PRIVATE(cursor_save)
PRIVATE(cursor_set_register) PRIVATE(cursor_step_afresh) PRIVATE(cursor_step_with_slots) PRIVATE(cxx_answer_constancy)
PRIVATE(cxx_clauses_are_plain) PRIVATE(data_relocation_of) PRIVATE(death_watch_start) PRIVATE(debug_file_find)
PRIVATE(debug_file_shift) PRIVATE(directory_error) PRIVATE(dwarf_build_table) PRIVATE(dwarf_count_fdes)
PRIVATE(dwarf_evaluate) PRIVATE(dwarf_find_rules) PRIVATE(dwarf_next_fde) PRIVATE(dwarf_parse_fde_in_place)
PRIVATE(dwarf_read_header) PRIVATE(dwarf_search_records) PRIVATE(dwarf_search_table) PRIVATE(dwarf_simplify)
PRIVATE(dynamic_info_at) PRIVATE(dynamic_number) PRIVATE(dynamic_of) PRIVATE(dynamic_pointer) PRIVATE(dynamic_soname)
PRIVATE(dynamic_symbol) PRIVATE(elf_build_id) PRIVATE(elf_bytes_at) PRIVATE(elf_check_header) PRIVATE(elf_dynamic)
PRIVATE(elf_dynamic_bytes) PRIVATE(elf_dynamic_string) PRIVATE(elf_dynamic_symbols) PRIVATE(elf_extent)
PRIVATE(elf_find_dynamic) PRIVATE(elf_find_note) PRIVATE(elf_find_section) PRIVATE(elf_find_segment)
PRIVATE(elf_find_symbol) PRIVATE(elf_note_target) PRIVATE(elf_parse) PRIVATE(elf_section) PRIVATE(elf_section_at)
PRIVATE(elf_section_bytes) PRIVATE(elf_section_name) PRIVATE(elf_segment) PRIVATE(elf_segment_at)
PRIVATE(elf_segment_bytes) PRIVATE(elf_static_symbols) PRIVATE(elf_symbol) PRIVATE(elf_take_note) PRIVATE(encode_saves)
PRIVATE(encoded_size) PRIVATE(end_length) PRIVATE(entry_begin_writing) PRIVATE(entry_range_holds)
PRIVATE(entry_ranges) PRIVATE(environment) PRIVATE(environment_has_settings) PRIVATE(environment_refuse)
PRIVATE(environment_switch) PRIVATE(environment_value) PRIVATE(error_of) PRIVATE(error_stream_keep)
PRIVATE(error_stream_note) PRIVATE(error_stream_release) PRIVATE(error_text) PRIVATE(fde_can_be_near)
PRIVATE(fde_size) PRIVATE(fill_backtrace) PRIVATE(fill_backtrace_with_guesses) PRIVATE(find_any_procedure)
PRIVATE(find_code_file) PRIVATE(find_code_name) PRIVATE(find_main_stack) PRIVATE(flight_before) PRIVATE(flight_begin)
PRIVATE(flight_end) PRIVATE(flight_note_origin) PRIVATE(flight_of) PRIVATE(flight_origin) PRIVATE(flights_prepare)
PRIVATE(follow_any_steps) PRIVATE(follows_direct_call) PRIVATE(force_unwind) PRIVATE(fork_count)
PRIVATE(gdb_abandon_listings) PRIVATE(gdb_add) PRIVATE(gdb_describe) PRIVATE(gdb_is_enabled) PRIVATE(gdb_register)
PRIVATE(gdb_remove) PRIVATE(gdb_review_breakpoints) PRIVATE(gdb_unregister) PRIVATE(get_cfa_built_for_gcc)
PRIVATE(get_cfa_built_for_psabi) PRIVATE(go_crosscall_fde) PRIVATE(go_find_function) PRIVATE(go_frame_fde)
PRIVATE(go_table_of) PRIVATE(guess_caller) PRIVATE(guess_in_libc) PRIVATE(guess_local_caller) PRIVATE(handle_is_plain)
PRIVATE(handles_add) PRIVATE(handles_after) PRIVATE(handles_find) PRIVATE(handles_highest) PRIVATE(handles_take)
PRIVATE(headerless_find_frames) PRIVATE(headerless_table_is_searched) PRIVATE(hook_adopt_other_tables)
PRIVATE(hook_c_personality) PRIVATE(hook_consult_interposer) PRIVATE(hook_copy_is_idle) PRIVATE(hook_watch_throw)
PRIVATE(image_place) PRIVATE(init_cursor) PRIVATE(install_context) PRIVATE(install_registers) PRIVATE(instruction_at)
PRIVATE(interposer_shun_unwinders) PRIVATE(is_breakpoint_byte) PRIVATE(is_endless_wait) PRIVATE(is_fiber_start)
PRIVATE(is_in_signal_trampoline) PRIVATE(is_outermost) PRIVATE(is_signal_trampoline) PRIVATE(is_thread_cancellation)
PRIVATE(is_white_space) PRIVATE(jit_image_at) PRIVATE(jit_images_close) PRIVATE(kept_traces_are_on)
PRIVATE(kept_traces_begin) PRIVATE(land) PRIVATE(libc_call_at_unloading) PRIVATE(libc_find_object)
PRIVATE(libc_process_number) PRIVATE(libc_thread_clock) PRIVATE(libc_unwinder_name) PRIVATE(libdw)
PRIVATE(libdw_close_sections) PRIVATE(libdw_load) PRIVATE(libdw_open) PRIVATE(libdw_open_sections)
PRIVATE(libgcc_is_apart) PRIVATE(libgcc_own_finder) PRIVATE(likely_offsets) PRIVATE(line_reader_close)
PRIVATE(line_reader_find) PRIVATE(linkage_defines_version) PRIVATE(linkage_exports) PRIVATE(linkage_function_at)
PRIVATE(linkage_imports) PRIVATE(linkage_interpreter) PRIVATE(linkage_is_library) PRIVATE(linkage_is_static)
PRIVATE(linkage_next_needed) PRIVATE(linkage_next_version) PRIVATE(linkage_pointer_at) PRIVATE(linkage_string)
PRIVATE(linkage_symbol_version) PRIVATE(llvm_add_fde) PRIVATE(llvm_remove_fde) PRIVATE(loaded_module_path)
PRIVATE(loaded_symbol_find) PRIVATE(loader_find_object) PRIVATE(loader_survey) PRIVATE(loader_surveyed)
PRIVATE(local_address_is_mapped) PRIVATE(local_find_call_site) PRIVATE(local_find_fde) PRIVATE(local_program)
PRIVATE(local_provide) PRIVATE(local_read) PRIVATE(local_space) PRIVATE(lock_takeovers) PRIVATE(locked_list_find)
PRIVATE(locked_list_load_number) PRIVATE(log_failure) PRIVATE(log_frame) PRIVATE(log_if_forbidden) PRIVATE(log_place)
PRIVATE(lookup_code) PRIVATE(lower_case) PRIVATE(lsda_find_call_site) PRIVATE(lsda_read_header) PRIVATE(main_stack_top)
PRIVATE(map_add_mapping) PRIVATE(map_find_modules) PRIVATE(map_module_at) PRIVATE(map_set_auxiliary)
PRIVATE(may_have_matrix) PRIVATE(message) PRIVATE(module_anchor) PRIVATE(module_base_at) PRIVATE(module_find)
PRIVATE(module_find_fde) PRIVATE(module_find_note) PRIVATE(module_header) PRIVATE(module_holds_constant)
PRIVATE(module_is_marked_uncoil) PRIVATE(module_load_number) PRIVATE(module_memory) PRIVATE(module_note)
PRIVATE(module_object) PRIVATE(module_of_program) PRIVATE(module_of_vdso) PRIVATE(module_path) PRIVATE(module_paths)
PRIVATE(module_read_file_headers) PRIVATE(module_read_headers) PRIVATE(module_reserve_table) PRIVATE(object_close)
PRIVATE(object_debug_file) PRIVATE(object_eh_frame) PRIVATE(object_find_fde) PRIVATE(object_find_symbol)
PRIVATE(object_from_bytes) PRIVATE(object_load) PRIVATE(object_load_frames) PRIVATE(object_load_symbols)
PRIVATE(object_open) PRIVATE(object_section_name) PRIVATE(object_segment_at) PRIVATE(open_library)
PRIVATE(other_definition) PRIVATE(other_unwinders_add) PRIVATE(other_unwinders_exist) PRIVATE(other_unwinders_remove)
PRIVATE(outline_counts) PRIVATE(outline_keep) PRIVATE(outline_memory) PRIVATE(outline_of_site)
PRIVATE(outlines_overwritten) PRIVATE(own_backtrace) PRIVATE(own_fde_finder) PRIVATE(own_loader_step)
PRIVATE(own_raise) PRIVATE(own_resume) PRIVATE(own_resume_or_rethrow) PRIVATE(package_close) PRIVATE(package_open)
PRIVATE(package_open_unit) PRIVATE(past_guesses_add) PRIVATE(past_guesses_have) PRIVATE(perf_map_add)
PRIVATE(perf_names_find) PRIVATE(perf_names_load) PRIVATE(perf_names_parse) PRIVATE(perf_names_search)
PRIVATE(personality_for) PRIVATE(personality_kind_of) PRIVATE(phrase_is) PRIVATE(phrase_of) PRIVATE(phrase_take_item)
PRIVATE(phrase_to_number) PRIVATE(phrase_to_switch) PRIVATE(phrase_trim) PRIVATE(plt_add_names)
PRIVATE(plt_stub_at) PRIVATE(pool_chunk_of) PRIVATE(pool_give) PRIVATE(pool_take) PRIVATE(pools_have_mapped_pages)
PRIVATE(pools_release_if_unused) PRIVATE(pop_shadow_stack_and_jump) PRIVATE(precursor_of) PRIVATE(predict_personality)
PRIVATE(printable_size) PRIVATE(probed_memory) PRIVATE(proc_identity) PRIVATE(proc_list_threads) PRIVATE(proc_read)
PRIVATE(proc_read_mappings) PRIVATE(proc_skip_field) PRIVATE(proc_sleeping_registers) PRIVATE(proc_take_maps_line)
PRIVATE(proc_take_number) PRIVATE(proc_thread_name) PRIVATE(proc_thread_status) PRIVATE(process_begin)
PRIVATE(process_finish) PRIVATE(process_from_core) PRIVATE(process_read_or_files) PRIVATE(process_read_pages)
PRIVATE(process_read_string) PRIVATE(progress_check) PRIVATE(put_abbreviations) PRIVATE(put_bytes) PRIVATE(put_cie)
PRIVATE(put_fde) PRIVATE(put_gdb_image) PRIVATE(put_line_table) PRIVATE(put_pad_table) PRIVATE(put_sleb128)
PRIVATE(put_source_unit) PRIVATE(put_string) PRIVATE(put_uleb128) PRIVATE(ranges_add) PRIVATE(ranges_find)
PRIVATE(ranges_rank) PRIVATE(ranges_sort) PRIVATE(reach_begin_here) PRIVATE(reach_extend) PRIVATE(reach_follow_signal)
PRIVATE(reach_read) PRIVATE(reach_remember) PRIVATE(read_any_leb128) PRIVATE(read_any_pointer)
PRIVATE(read_call_failed_by_stop) PRIVATE(read_thread_registers) PRIVATE(readable_limit) PRIVATE(record_frames)
PRIVATE(recorder_abandon_search) PRIVATE(recorder_start) PRIVATE(recorder_watch) PRIVATE(recording_add)
PRIVATE(recording_attach) PRIVATE(recording_create) PRIVATE(recording_find) PRIVATE(recording_tally)
PRIVATE(registered_fde) PRIVATE(registered_find) PRIVATE(registered_frame_name) PRIVATE(registered_name)
PRIVATE(registered_step) PRIVATE(registers_in_context) PRIVATE(registers_in_ucontext) PRIVATE(registration_add)
PRIVATE(registration_find_unread) PRIVATE(registration_remove) PRIVATE(registration_visit_fdes) PRIVATE(registry_add)
PRIVATE(registry_find) PRIVATE(registry_lock) PRIVATE(registry_newest) PRIVATE(registry_records_at)
PRIVATE(registry_remove) PRIVATE(registry_stamp) PRIVATE(registry_stamp_holds) PRIVATE(registry_unlock)
PRIVATE(remove_everywhere) PRIVATE(report_error) PRIVATE(report_failure) PRIVATE(report_no_permission)
PRIVATE(restart_failed_call) PRIVATE(resume_context) PRIVATE(resume_frame) PRIVATE(resume_unwind)
PRIVATE(return_from_signal) PRIVATE(ring) PRIVATE(ring_begin_writing) PRIVATE(ring_find) PRIVATE(ring_has_room)
PRIVATE(ring_open) PRIVATE(run_cleanup_phase) PRIVATE(run_forced_phase) PRIVATE(run_search_phase)
PRIVATE(run_stub_instruction) PRIVATE(rust_base62) PRIVATE(rust_bytes) PRIVATE(rust_decimal) PRIVATE(rust_digit)
PRIVATE(rust_next) PRIVATE(rust_peek) PRIVATE(rust_print) PRIVATE(rust_print_character) PRIVATE(rust_print_legacy)
PRIVATE(rust_print_literal) PRIVATE(rust_print_v0) PRIVATE(rust_print_word) PRIVATE(rust_tagged_number)
PRIVATE(rust_take) PRIVATE(save_interrupted_matrix) PRIVATE(search_build_id) PRIVATE(search_debug_directories)
PRIVATE(search_general) PRIVATE(search_path) PRIVATE(section_contents) PRIVATE(section_named) PRIVATE(settings)
PRIVATE(settings_load) PRIVATE(site_from_rules) PRIVATE(site_from_tables) PRIVATE(site_from_usual_fde)
PRIVATE(site_keep) PRIVATE(site_recall) PRIVATE(slots_below_return_address) PRIVATE(sort_by_address)
PRIVATE(span_map_file) PRIVATE(span_unmap_file) PRIVATE(stack_effect_at) PRIVATE(start_up_definition)
PRIVATE(start_up_first) PRIVATE(start_up_next) PRIVATE(stats_counters) PRIVATE(status_text) PRIVATE(stopwatch_lap)
PRIVATE(stopwatch_start) PRIVATE(store_add) PRIVATE(store_allocate) PRIVATE(store_find) PRIVATE(store_give)
PRIVATE(store_heap) PRIVATE(store_remove) PRIVATE(store_take) PRIVATE(supplement_find) PRIVATE(supplement_link_of)
PRIVATE(switch_matrix_off) PRIVATE(system_call) PRIVATE(system_map) PRIVATE(system_page_is_readable)
PRIVATE(system_range_is_readable) PRIVATE(system_unmap) PRIVATE(table_add_ranges) PRIVATE(table_add_unread)
PRIVATE(table_remove_ranges) PRIVATE(table_scan_can_read) PRIVATE(table_scan_forget_pages) PRIVATE(table_scan_parse)
PRIVATE(table_scan_single) PRIVATE(tables_have_met) PRIVATE(target_address_is_junk) PRIVATE(target_caller)
PRIVATE(tell_valgrind) PRIVATE(tell_watcher) PRIVATE(tell_watcher_of_call) PRIVATE(thread_set_registers)
PRIVATE(thread_stack_top) PRIVATE(thrown_find) PRIVATE(tick_nanoseconds) PRIVATE(trace_frames) PRIVATE(tracer_resume)
PRIVATE(tracer_stop) PRIVATE(unit_find_contents) PRIVATE(unit_find_place) PRIVATE(unit_index) PRIVATE(utf8_decode)
PRIVATE(vdso_header) PRIVATE(wait_briefly) PRIVATE(walk_begin_anywhere) PRIVATE(walk_begin_at_signal) PRIVATE(walk_cfa)
PRIVATE(walk_describe_any) PRIVATE(walk_move_to) PRIVATE(walk_step_any) PRIVATE(was_loaded_with_program)
PRIVATE(writer_free) PRIVATE(writer_grow) PRIVATE(writer_lock) PRIVATE(writer_unlock)
#endif
