"""For each op that is lowered: how to build it in MIL, and what another program says that it gives."""

from . import arithmetic, compression, control, images, indexing, layers, layout, recurrent
from .case import reseed

FAMILIES = {}
for module in (arithmetic, compression, control, images, indexing, layers, layout, recurrent):
    for family in module.FAMILIES:
        reseed()
        FAMILIES[family.__name__] = list(family())
