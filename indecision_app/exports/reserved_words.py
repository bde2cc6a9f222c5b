"""Words that name a column only in quotes, and so keep their case. sqlglot has no list for these engines."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SHARED = _words(
    "all and any as check column create current_date current_time current_timestamp current_user distinct else for "
    "from grant group having ilike in intersect into is like not null on or order select some table tablesample then "
    "to union unique where with"
)
POSTGRES_WORDS = _SHARED | _words(
    "analyse analyze array asc asymmetric authorization binary both case cast collate collation concurrently "
    "constraint cross current_catalog current_role current_schema default deferrable desc do end except false fetch "
    "foreign freeze full initially inner isnull join lateral leading left limit localtime localtimestamp natural "
    "notnull offset only outer overlaps placing primary references returning right session_user similar symmetric "
    "system_user trailing true user using variadic verbose when window"
)
# Snowflake's "Reserved & limited keywords", less those such as ACCOUNT and LEFT that are limited only in SHOW or as
# the name of a table. A column may have such a name without quotes, and it is then in capitals like any other.
SNOWFLAKE_WORDS = _SHARED | _words(
    "alter between by case cast connect constraint current delete drop exists false following increment insert "
    "localtime localtimestamp minus of qualify regexp revoke rlike row rows sample set start trigger true try_cast "
    "update values when whenever window"
)
