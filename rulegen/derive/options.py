"""The options of `pca` and `grade`."""

from dataclasses import field
from typing import Annotated

from rulegen.support.errors import RulegenError
from rulegen.support.options import Flag, mention, options
from rulegen.tables.options import FitOptions, Names

MAX_FUZZINESS = 10
_COLUMNS = Flag("Columns or attributes to use; by default all numbers.", "A,B,...", list[str])


@options
class DeriveOptions(FitOptions):
    columns: Annotated[Names | None, _COLUMNS] = field(default=None, kw_only=False)
    ignore: Annotated[Names, Flag("Leave this column out. Repeatable.", "COL", list[str])] = ()
    no_scale: Annotated[bool, Flag("Use the inputs' own units, not their standard deviations.")] = (
        False
    )
    scale: bool = True  # `scale=False` says the same as `no_scale=True`

    @property
    def is_scaled(self) -> bool:
        return self.scale and not self.no_scale


@options
class PcaOptions(DeriveOptions):
    variance: Annotated[
        float | None, Flag("Keep this share of the variance; by default 0.9.", "SHARE")
    ] = None
    components: Annotated[int | None, Flag("Keep this many components.", "K")] = None
    names: Annotated[Names, Flag("Name the components, largest first.", "A,B,...", str)] = ()
    rotate: Annotated[bool, Flag("Rotate them by varimax, so that each is easier to name.")] = False
    correlations: Annotated[bool, Flag("DATA is a correlation matrix, not rows.")] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        variance, components = self.variance, self.components
        if variance is not None and components is not None:
            both = f"{mention('variance')} and {mention('components')}"
            raise RulegenError(f"{both} both say how many to keep", "give one")
        if variance is not None and not 0 < variance <= 1:
            help = f"{mention('variance', 0.9)} keeps enough components for 90% of the variance"
            raise RulegenError(
                f"{mention('variance')} is a share from 0 to 1, not `{variance:g}`", help
            )
        if components is not None and (components < 1 or components != int(components)):
            raise RulegenError(
                f"{mention('components')} is a whole number from 1, not `{components}`"
            )
        if self.correlations and not self.is_scaled:
            help = "correlations are already scaled; give the rows to use covariances"
            raise RulegenError(
                f"{mention('no_scale')} cannot go with {mention('correlations')}", help
            )


@options
class GradeOptions(DeriveOptions):
    name: Annotated[str, Flag("The new attribute's name.", "NAME")]
    grades: Annotated[Names, Flag("The grades' names, best first.", "BEST,...,WORST", str)]
    lower_is_better: Annotated[
        Names, Flag("Less of this is better, as of absences. Repeatable.", "COL", list[str])
    ] = ()
    fuzziness: Annotated[float, Flag("Above 1. The nearer to 1, the crisper the grades.", "M")] = 2
    max_iterations: Annotated[int, Flag("Stop after this many.", "N")] = 1000
    explain: Annotated[bool, Flag("Show the iterations.")] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 1 < self.fuzziness <= MAX_FUZZINESS:
            bounds = f"is above 1 and at most {MAX_FUZZINESS}, not `{self.fuzziness:g}`"
            raise RulegenError(
                f"{mention('fuzziness')} {bounds}", "2 is usual; near 1 the grades are crisp"
            )
        if self.max_iterations < 1:
            raise RulegenError(
                f"{mention('max_iterations')} is at least 1, not `{self.max_iterations}`"
            )
