"""The loops that take a stencil over the world."""

from flatlang.stencils.kernel import blocks, buffers, jobs, slabs

MODULES = (blocks, buffers, jobs, slabs)
