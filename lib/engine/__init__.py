"""The one engine under the evidence, the searches, the intervals and the posteriors.

It integrates a function of one to three parameters, given as a logarithm. To do that well it must
put points on every peak, so the same points then say where the peaks are.

A narrow peak is invisible in L, which is zero to a hundred decimal places a little way off. But
ln L slopes towards it from far away, so the engine always looks at the logarithm. To read in order:

- `panels`: integrate a short stretch of one line, estimate the error, and spot sharp peaks in it.
- `lines`: cut panels at their peaks and errors, until no panel needs a cut.
- `nested`: put lines inside lines for more parameters, and repeat while anything is in doubt.
- `scan`: look over an even grid for a peak that the lines went past.
- `peaks` and `grid`: turn the points into the highest peak, or into a posterior's cells.
- `function` and `ranges`: call the reader's function safely, and check what lies beyond its ranges.
"""

from lib.engine.function import USE_A_SAMPLER, ConvergenceError, Function, LogDensity
from lib.engine.grid import Grid, cell_sizes, centres, resolved_grid
from lib.engine.nested import Axis, Integral, first_edges, integrate
from lib.engine.peaks import Maximum, highest_maximum, maxima
from lib.engine.ranges import Edge, Exploration, Range

__all__ = [
    "USE_A_SAMPLER",
    "Axis",
    "ConvergenceError",
    "Edge",
    "Exploration",
    "Function",
    "Grid",
    "Integral",
    "LogDensity",
    "Maximum",
    "Range",
    "cell_sizes",
    "centres",
    "first_edges",
    "highest_maximum",
    "integrate",
    "maxima",
    "resolved_grid",
]
