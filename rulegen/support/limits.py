"""Sets the sizes past which input is refused. Each is well above real use."""

MAX_RULE_FILE_CHARACTERS = 20_000_000
MAX_EDITED_CHARACTERS = 500_000  # in the workbench, whose page sends the whole text at each key
MAX_NESTING = 50
MAX_PROBLEMS = 100  # in one run; a file with more most likely holds no rules at all
MAX_CLASSES = 1_000
MAX_REASONS = 20  # for each sum
MAX_AMOUNT = 1e100  # Sums of weighted squares of amounts must not overflow.
MAX_WORKBOOK_BYTES = 20_000_000  # of a workbook of rules
MAX_UNPACKED_WORKBOOK_BYTES = 100_000_000
MAX_DMN_BYTES = 50_000_000
MAX_DMN_DEPTH = 100  # of elements within elements
MAX_INLINED_CALLS = 10_000
MAX_FLATTENED_INPUTS = 10_000
MAX_FEEL_CHARACTERS = 1_000_000  # in one expression that is written
