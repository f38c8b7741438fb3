"""A guess at an optimal basis, from HiGHS in floating point."""

import highspy
import numpy as np

from ...reference.tables import Array
from .pivoting import Basis


def float_basis(matrix: Array) -> Basis:
    """For a matrix of positive integers."""
    height, width = matrix.shape
    entries = (matrix / matrix.max()).astype(float)
    solver = highspy.Highs()
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("presolve", "off")
    solver.addRows(height, np.full(height, -np.inf), np.ones(height), 0, [], [], [])
    starts, indices = np.arange(width, dtype=np.int32) * height, np.tile(np.arange(height, dtype=np.int32), width)
    solver.addCols(
        width,
        -np.ones(width),
        np.zeros(width),
        np.full(width, np.inf),
        entries.size,
        starts,
        indices,
        entries.T.ravel(),
    )
    solver.run()
    basis, basic = solver.getBasis(), highspy.HighsBasisStatus.kBasic
    rows = tuple(row for row, status in enumerate(basis.row_status) if status != basic)
    columns = tuple(column for column, status in enumerate(basis.col_status) if status == basic)
    return Basis(rows, columns) if basis.valid and len(rows) == len(columns) else Basis()
