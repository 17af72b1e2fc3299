"""Says what to write for the words that people know from spreadsheets and SQL."""

NO_CLOCK = (
    "a case brings its own date, so that answers repeat: declare `input as_of: date`, and use that"
)
CLOCK_WORDS = ("today", "now", "current_date", "current_timestamp", "curdate", "getdate", "sysdate")

_ADVICE = {
    "iif ifelse ifs switch decode choose": "write `if(CONDITION, a, b)`, or a `decide` with rules",
    "isblank isnull isna isempty": "write `x is missing`, or `coalesce(x, 0)` to fill a blank",
    "ifnull nvl iferror ifna nz fillna": "write `coalesce(x, 0)`; what has no result is missing",
    "left": 'write `starts_with(x, "AB")`',
    "right": 'write `ends_with(x, "AB")`',
    "find search instr charindex position substr substring mid regexp_like regexmatch": (
        'write `contains(x, "AB")`, `starts_with` or `ends_with`'
    ),
    "upper lower trim proper": "leave it out: text matches in any letter case, and without padding",
    "concatenate textjoin": "write `concat(a, b)`",
    "datedif datediff date_diff age yearfrac days": "write `years(a, b)`, `months(a, b)`, or "
    "`b - a` for days",
    "dateadd date_add edate": "write `d + 30` to add days, or compare `months(a, b)`",
    "hours minutes seconds": "`b - a` is days, so write `(b - a) * 24` for hours",
    "minute second": "write `hour(t)`; `b - a` is days, so `(b - a) * 1440` is minutes",
    "count countif counta": "add up rules with `decide sum`, each giving 1",
    "dayofweek": "write `weekday(d)`, in which Monday is 1",
    "roundup": "write `ceiling(x * 100) / 100` to round up to cents",
    "rounddown trunc int": "write `floor(x)`, or `floor(x * 100) / 100` for cents",
    "log log10": "write `ln(x)`, or `ln(x) / ln(10)`",
    "least": "write `min(a, b)`",
    "greatest": "write `max(a, b)`",
    "sum": "write `a + b`, or add up rules with `decide sum`",
    "average avg mean": "write `(a + b) / 2`; a rule sees one case at a time",
    "vlookup xlookup lookup": "write the table as a `decide`, with a rule for each row",
}
# The advice for each function that other tools have.
FUNCTIONS = {name: help for names, help in _ADVICE.items() for name in names.split()}
# Some of those differ from one of the language's only in name.
SYNONYMS = {
    **dict.fromkeys(("iif", "ifelse"), "if"),
    **dict.fromkeys(("ifnull", "nvl"), "coalesce"),
    "concatenate": "concat",
    "least": "min",
    "greatest": "max",
}
