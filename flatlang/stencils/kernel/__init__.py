"""The loops that take a stencil over the world."""

from flatlang.stencils.kernel import blocks, buffers

MODULES = (blocks, buffers)
