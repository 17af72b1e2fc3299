"""Knows which names need quotes on some engine."""

import re

_RESERVED = frozenset(
    """
    access accessible account add after all alter analyse analyze and anti any array as asc
    asensitive asof asymmetric at attach audit authorization autoincrement backup before begin
    between bigint binary blob both break browse bulk by call cascade case cast change char
    character check checkpoint close cluster clustered coalesce collate collation column columns
    comment commit compress compute concurrently condition conflict connect connection constraint
    contains containstable continue convert create cross cube cume_dist current cursor database
    databases date dbcc deallocate dec decimal declare default deferrable deferred define delayed
    delete dense_rank deny desc describe detach deterministic disk distinct distinctrow distributed
    div do double drop dual dump each else elseif empty enclosed end enum errlvl escape escaped
    except exclude exclusive exec execute exists exit explain external extract fail false fetch file
    fillfactor first_value float float4 float8 following for force foreign freetext freetexttable
    freeze from full fulltext function general generated get glob goto grant group grouping groups
    gscluster hash having holdlock identified identity identity_insert identitycol if ignore ilike
    immediate in increment index indexed infile initial initially inner inout insensitive insert
    instead int int1 int2 int3 int4 int8 integer intersect interval into is isnull issue iterate
    join key keys kill lag lambda last_value lateral lead leading leave left level like limit linear
    lineno lines listagg load localtime localtimestamp lock long longblob longtext lookup loop map
    match maxvalue mediumblob mediumint mediumtext member merge middleint minus mod mode modifies
    modify national natural new no no_write_to_binlog nocheck nocompress nonclustered normalize not
    nothing notnull nowait nth_value ntile null nullif nulls number numeric of off offset offsets
    old on online only open opendatasource openquery openrowset openxml optimize option optionally
    or order organization out outer outfile over overlaps page_checksum parse_vcol_expr partition
    pctfree percent percent_rank pivot pivot_longer pivot_wider placing plan portion position
    positional pragma preceding precision prepare primary print prior proc procedure proto public
    purge qualify query raise raiserror range rank raw read read_write reads readtext real
    reconfigure recursive ref_system_id references regexp reindex release rename repeat replace
    replication require resignal resource respect restore restrict return returning revert revoke
    right rlike rollback rollup row row_number rowcount rowguidcol rowid rownum rows rule sample
    save schema schemas securityaudit select semi sensitive separator session session_user set
    setuser share show shutdown signal similar size skip slow smallint some spatial specific sql
    sqlexception sqlstate sqlwarning ssl start starting statistics stored straight_join struct
    summarize symmetric synonym sysdate system system_user table tablesample temp temporary
    terminated textsize then tinyblob tinyint tinytext to top trailing tran transaction treat
    trigger trim true truncate try_cast tsequal tuple uescape uid unbounded undo union unique unlock
    unnest unpack unpivot unsigned update updatetext usage use user using vacuum validate values
    varbinary varchar varchar2 varcharacter variadic varying verbose view virtual waitfor when
    whenever where while window with within write writetext xor year_month zerofill
    """.split()  # noqa: SIM905
)
_RESERVED_FAMILIES = re.compile(
    "current_(catalog|date|path|role|schema|time|timestamp|user)|utc_(date|time|timestamp)"
    "|(day|hour|minute|second)_(hour|minute|second|microsecond)|(high|low)_priority"
    "|json_(array|exists|object|query|table|value)"
    "|sql_(big_result|small_result|buffer_result|calc_found_rows|(no_)?cache)"
    "|stats_(auto_recalc|persistent|sample_pages)|(delete|do|ignore)_domain_ids?"
    "|master_(demote_to_(replica|slave)|ssl_verify_server_cert)"
)


def is_identifier(name: str) -> bool:
    """Tell whether a name is only letters, digits and underscores that every engine takes."""
    return re.fullmatch("[A-Za-z][A-Za-z0-9_]*", name) is not None


def is_reserved(name: str) -> bool:
    return name.lower() in _RESERVED or _RESERVED_FAMILIES.fullmatch(name.lower()) is not None
