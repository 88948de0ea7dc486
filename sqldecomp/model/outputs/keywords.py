"""The words that some engine takes for a column's name only in quotes."""

_WORDS = """
    accessible account add aes128 aes256 all allowoverwrite alter analyse analyze and anti any
    array as asc asensitive asof assert_rows_modified asymmetric at authorization auto
    autoincrement az64 backup before between bigint binary blanksasnull blob both by bytedict
    bzip2 call cascade case cast change char character check cmax cmin collate collation column
    columns commit concurrently condition connect connection constraint contains continue
    convert create credentials cross ctid cube cume_dist current current_catalog current_date
    current_path current_role current_schema current_time current_timestamp current_user
    current_user_id cursor database databases day_hour day_microsecond day_minute day_second
    deallocate dec decimal declare default deferrable define deflate defrag delayed delete delta
    delta32k dense_rank desc describe deterministic disable distinct distinctrow div do double
    drop dual each else elseif empty emptyasnull enable enclosed encode encrypt encryption end
    enum escape escaped except exclude exists exit explain explicit extract false fetch
    first_value float float4 float8 following for force foreign freeze from full fulltext
    function generated get glob globaldict256 globaldict64k grant group grouping groups
    gscluster gzip hash having high_priority hour_microsecond hour_minute hour_second identity
    if ignore ilike in increment index infile initially inner inout insensitive insert int int1
    int2 int3 int4 int8 integer intersect interval into io_after_gtids io_before_gtids is isnull
    issue iterate join json_array json_exists json_object json_query json_serialize json_table
    json_value key keys kill lag lambda last_value lateral lead leading leave left like limit
    linear lines listagg load localtime localtimestamp lock long longblob longtext lookup loop
    low_priority lun luns lzo lzop manual map master_bind master_ssl_verify_server_cert match
    match_condition match_recognize maxvalue mediumblob mediumint mediumtext merge middleint
    minus minute_microsecond minute_second mod modifies mostly16 mostly32 mostly8 natural new no
    no_write_to_binlog normalize not nothing notnull nth_value ntile null nulls numeric of off
    offline offset oid old on only open optimize optimizer_costs option optionally or order
    organization out outer outfile over overlaps parallel partition percent percent_rank
    permissions pivot pivot_longer pivot_wider placing positional preceding precision prepare
    primary procedure proto purge qualify raise range rank raw read read_write readratio reads
    real recover recursive references regexp rejectlog release rename repeat replace require
    resignal resort respect restore restrict return returning revoke right rlike rollup row
    row_number rows sample schema schemas second_microsecond select semi sensitive separator
    session_user set show signal similar skip smallint snapshot some spatial specific sql
    sql_big_result sql_calc_found_rows sql_small_result sqlexception sqlstate sqlwarning ssl
    start starting stored straight_join struct summarize symmetric sysdate system system_user
    table tableoid tablesample tag tdes terminated text255 text32k then timestamp tinyblob
    tinyint tinytext to top trailing transaction treat trigger trim true truncatecolumns
    try_cast tuple uescape unbounded undo union unique unlock unnest unpack unpivot unsigned
    update usage use user using utc_date utc_time utc_timestamp values varbinary varchar
    varcharacter variadic varying verbose virtual wallet when whenever where while window with
    within without write xmax xmin xor year_month zerofill
"""
KEYWORDS = frozenset(_WORDS.split())
