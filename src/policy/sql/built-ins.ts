const listed = (names: string) => new Set(names.trim().split(/\s+/));

/** PostgreSQL's functions that change nothing, wait for nothing and read only their arguments. */
export const plainFunctions = listed(`
  count sum avg min max every bool_and bool_or bit_and bit_or array_agg string_agg any_value mode
  stddev stddev_pop stddev_samp variance var_pop var_samp corr covar_pop covar_samp regr_slope
  regr_intercept percentile_cont percentile_disc
  row_number rank dense_rank percent_rank cume_dist ntile lag lead first_value last_value nth_value
  abs ceil ceiling floor round trunc sign mod div power pow sqrt cbrt exp ln log log10 pi random
  sin cos tan asin acos atan atan2 degrees radians width_bucket num_nulls num_nonnulls
  length char_length character_length octet_length lower upper initcap btrim ltrim rtrim lpad rpad
  left right substr substring position strpos overlay replace translate reverse concat concat_ws
  format split_part starts_with ascii chr md5 sha256 encode decode quote_ident quote_literal
  normalize is_normalized like_escape similar_to_escape regexp_replace regexp_match regexp_matches
  regexp_like regexp_count regexp_substr regexp_split_to_array regexp_split_to_table
  to_char to_date to_number to_timestamp to_hex
  now age date date_part date_trunc date_bin extract timezone overlaps isfinite clock_timestamp
  make_date make_time make_timestamp make_timestamptz make_interval justify_days justify_hours
  justify_interval daterange tsrange tstzrange int4range numrange isempty
  unnest generate_series generate_subscripts cardinality array_length array_position array_append
  array_prepend array_remove array_cat array_lower array_upper array_to_string string_to_array
  to_json to_jsonb row_to_json array_to_json json_agg jsonb_agg json_object_agg jsonb_object_agg
  json_build_object jsonb_build_object json_build_array jsonb_build_array json_each jsonb_each
  json_each_text jsonb_each_text json_array_elements jsonb_array_elements json_array_elements_text
  jsonb_array_elements_text json_array_length jsonb_array_length json_object_keys jsonb_object_keys
  json_extract_path jsonb_extract_path json_extract_path_text jsonb_extract_path_text json_typeof
  jsonb_typeof jsonb_pretty jsonb_set jsonb_strip_nulls jsonb_path_query jsonb_path_exists
  to_tsvector to_tsquery plainto_tsquery websearch_to_tsquery ts_rank ts_headline gen_random_uuid
  version current_database current_schema pg_typeof format_type obj_description col_description
  pg_size_pretty pg_relation_size pg_table_size pg_indexes_size pg_total_relation_size
  pg_database_size pg_get_indexdef pg_get_constraintdef pg_get_expr pg_get_viewdef to_regclass
  pg_get_userbyid pg_get_functiondef pg_get_function_arguments pg_get_function_result
  pg_get_function_identity_arguments pg_get_triggerdef pg_get_ruledef pg_get_serial_sequence
  pg_get_partkeydef pg_table_is_visible pg_type_is_visible pg_function_is_visible pg_column_size
  pg_size_bytes pg_encoding_to_char pg_backend_pid pg_blocking_pids pg_is_in_recovery
  pg_postmaster_start_time pg_has_role has_table_privilege has_column_privilege
  has_schema_privilege has_database_privilege shobj_description to_regtype current_schemas
  current_setting statement_timestamp transaction_timestamp
  int2 int4 int8 float4 float8 text bool repeat bit_length quote_nullable regexp_instr
  string_to_table convert_from convert_to sha224 sha384 sha512 gcd lcm scale trim_scale factorial
  cot sinh cosh tanh sind cosd tand asind acosd atand atan2d bit_xor
  regr_r2 regr_count regr_avgx regr_avgy regr_sxx regr_syy regr_sxy
  array_dims array_ndims array_positions array_replace array_fill trim_array
  int8range range_agg range_merge lower_inc upper_inc lower_inf upper_inf
  json_object jsonb_object json_strip_nulls jsonb_insert json_to_record jsonb_to_record
  json_to_recordset jsonb_to_recordset json_populate_record jsonb_populate_record
  json_populate_recordset jsonb_populate_recordset jsonb_path_query_first jsonb_path_query_array
  jsonb_path_match jsonb_exists jsonb_exists_any jsonb_exists_all
  phraseto_tsquery ts_rank_cd setweight host network masklen family point xpath xpath_exists`);

/** They follow `TABLESAMPLE`. A function that is called `system` is someone's own. */
export const plainSamplers = listed("bernoulli system");

/** In a `FROM`, the one column of these takes the name of their alias. */
export const namedByAlias = listed(
  "generate_series generate_subscripts unnest regexp_split_to_table",
);

export const plainOperators = listed(`
  = <> < > <= >= + - * / % ^ || ~ ~* !~ !~* ~~ ~~* !~~ !~~* ^@ & | # << >> @ |/
  -> ->> #> #>> #- @> <@ ? ?| ?& && @@ @? -|- <-> <<= >>= &< &> ||/ BETWEEN`);

/** Columns that those functions give in a `FROM`. */
export const givenColumns = listed("key value ordinality");
