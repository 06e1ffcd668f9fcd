"""The loops that take a stencil over the world."""

from flatlang.stencils.kernel import blocks, buffers, slabs

MODULES = (blocks, buffers)
SLAB_MODULES = (buffers, slabs)
