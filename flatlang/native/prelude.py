"""The layout of the context that native code runs in, and the routines in LLVM's own language that work on it.

Lists live in an arena: chunks of memory, filled in order. A region (a call or a turn of a loop) gives back what it
took, unless a list older than the region has grown or been given a list meanwhile. Lists are numbered to tell.
"""

from flatlang.base.subset import LARGEST

# ---- Words of the context. Each program's own slots follow them.
STATUS = 0  # why the code is failing: one of the two below, or the number of a request to raise
SERVER = 1  # the Python callable that takes requests
TOP, LIMIT = 2, 3  # the free part of the chunk. The two words at LIMIT are the same for the next chunk.
SERIAL = 4  # the number of the next list
OLDEST = 5  # the number of the oldest list that has come to hold newer memory in this region
HEADER_WORDS = 6

UNWINDING, RAISED = -1, -2

# ---- The request for a chunk. The others are numbered by each program.
MORE_MEMORY = -1

# ---- Words of a list's head. To load a length that was just stored together with its neighbour would stall.
LENGTH, BORN, CAPACITY, ITEMS = 0, 1, 2, 3
HEAD_WORDS = 4
# Enough for a cell's neighbours. Once grown, it is enough for those two cells away.
FIRST_CAPACITY = 8

# ---- Metadata. Memory under one alias tag is never reached under another. Buffers' tags follow these.
RARELY, ALIAS_ROOT = "!0", "!1"
CONTEXT_TAG, HEAD_TAG, ITEM_TAG, FIRST_BUFFER_TAG = 2, 3, 4, 5

PYTHON_FUNCTIONS = (
    "PyObject_CallFunction",
    "Py_DecRef",
    "PyErr_Fetch",
    "PyErr_Restore",
    "PyThread_acquire_lock_timed",
    "PyThread_release_lock",
)


def _load(name: str, base: str, word: int, tag: int = CONTEXT_TAG) -> str:
    """Leaves the word in %name and its address in %name.at."""
    return f"%{name}.at = getelementptr i64, ptr %{base}, i64 {word}\n%{name} = load i64, ptr %{name}.at, !tbaa !{tag}"


def _store(name: str, value: object, tag: int = CONTEXT_TAG) -> str:
    return f"store i64 {value}, ptr %{name}.at, !tbaa !{tag}"


# Requests go through Python's C API. A ctypes callback would swallow a KeyboardInterrupt that arrives as it starts.
HOST = f"""
declare double @pow(double, double) nounwind memory(none)
declare i32 @memcmp(ptr, ptr, i64) nounwind memory(argmem: read)
declare ptr @PyObject_CallFunction(ptr, ptr, ...) nounwind
declare void @Py_DecRef(ptr) nounwind
declare void @PyErr_Fetch(ptr, ptr, ptr) nounwind
declare void @PyErr_Restore(ptr, ptr, ptr) nounwind
@two_numbers = private constant [3 x i8] c"LL\\00"

define internal i1 @serve(ptr %context, i64 %request, i64 %detail) noinline nounwind cold {{
  {_load("server", "context", SERVER)}
  %callable = inttoptr i64 %server to ptr
  %result = call ptr (ptr, ptr, ...) @PyObject_CallFunction(ptr %callable, ptr @two_numbers, i64 %request, i64 %detail)
  call void @Py_DecRef(ptr %result)
  {_load("status", "context", STATUS)}
  %raised = icmp eq ptr %result, null
  %outcome = select i1 %raised, i64 {RAISED}, i64 %status
  {_store("status", "%outcome")}
  %failed = icmp ne i64 %outcome, 0
  ret i1 %failed
}}

define internal void @note_frame(ptr %context, i64 %request, i64 %agent) noinline nounwind cold {{
  %kind.at = alloca ptr
  %error.at = alloca ptr
  %traceback.at = alloca ptr
  {_load("status", "context", STATUS)}
  %unwinding = icmp eq i64 %status, {UNWINDING}
  br i1 %unwinding, label %done, label %note
note:
  call void @PyErr_Fetch(ptr %kind.at, ptr %error.at, ptr %traceback.at)
  %failed = call i1 @serve(ptr %context, i64 %request, i64 %agent)
  %kind = load ptr, ptr %kind.at
  %error = load ptr, ptr %error.at
  %traceback = load ptr, ptr %traceback.at
  call void @PyErr_Restore(ptr %kind, ptr %error, ptr %traceback)
  {_store("status", "%status")}
  br label %done
done:
  ret void
}}
"""

# Routines that take memory give 0 if there is none.
ARENA = f"""
define internal i64 @allocate(ptr %context, i64 %bytes) alwaysinline nounwind {{
start:
  {_load("top", "context", TOP)}
  {_load("limit", "context", LIMIT)}
  %end = add i64 %top, %bytes
  %full = icmp ugt i64 %end, %limit
  br i1 %full, label %next, label %fits, !prof {RARELY}
fits:
  {_store("top", "%end")}
  ret i64 %top
next:
  %address = call i64 @allocate_in_next_chunk(ptr %context, i64 %bytes)
  ret i64 %address
}}

define internal i64 @allocate_in_next_chunk(ptr %context, i64 %bytes) noinline nounwind cold {{
  br label %look
look:
  {_load("top", "context", TOP)}
  {_load("limit", "context", LIMIT)}
  %link = inttoptr i64 %limit to ptr
  {_load("next_top", "link", 0, HEAD_TAG)}
  {_load("next_limit", "link", 1, HEAD_TAG)}
  %end = add i64 %next_top, %bytes
  %small = icmp ugt i64 %end, %next_limit
  br i1 %small, label %ask, label %fits
ask:
  %failed = call i1 @serve(ptr %context, i64 {MORE_MEMORY}, i64 %bytes)
  br i1 %failed, label %refused, label %look
refused:
  ret i64 0
fits:
  {_store("top", "%end")}
  {_store("limit", "%next_limit")}
  ret i64 %next_top
}}

define internal i64 @new_list(ptr %context, i64 %room, i64 %item_bytes) nounwind {{
  %items_bytes = mul i64 %room, %item_bytes
  %bytes = add i64 %items_bytes, {8 * HEAD_WORDS}
  %list = call i64 @allocate(ptr %context, i64 %bytes)
  %failed = icmp eq i64 %list, 0
  br i1 %failed, label %done, label %fill, !prof {RARELY}
fill:
  %head = inttoptr i64 %list to ptr
  {_load("length", "head", LENGTH, HEAD_TAG)}
  {_load("capacity", "head", CAPACITY, HEAD_TAG)}
  {_load("items", "head", ITEMS, HEAD_TAG)}
  {_load("born", "head", BORN, HEAD_TAG)}
  {_load("serial", "context", SERIAL)}
  %first = add i64 %list, {8 * HEAD_WORDS}
  %following = add i64 %serial, 1
  {_store("length", 0, HEAD_TAG)}
  {_store("capacity", "%room", HEAD_TAG)}
  {_store("items", "%first", HEAD_TAG)}
  {_store("born", "%serial", HEAD_TAG)}
  {_store("serial", "%following")}
  br label %done
done:
  ret i64 %list
}}

define internal void @retain(ptr %context, i64 %list) alwaysinline nounwind {{
  %head = inttoptr i64 %list to ptr
  {_load("born", "head", BORN, HEAD_TAG)}
  {_load("oldest", "context", OLDEST)}
  %older = call i64 @llvm.smin.i64(i64 %born, i64 %oldest)
  {_store("oldest", "%older")}
  ret void
}}

define internal i64 @grow_list(ptr %context, i64 %list, i64 %item_bytes) noinline nounwind {{
  %head = inttoptr i64 %list to ptr
  {_load("capacity", "head", CAPACITY, HEAD_TAG)}
  {_load("items", "head", ITEMS, HEAD_TAG)}
  %doubled = shl i64 %capacity, 1
  %is_young = icmp eq i64 %capacity, {FIRST_CAPACITY}
  %extra = select i1 %is_young, i64 16, i64 4
  %room = add i64 %doubled, %extra
  %bytes = mul i64 %room, %item_bytes
  %moved = call i64 @allocate(ptr %context, i64 %bytes)
  %failed = icmp eq i64 %moved, 0
  br i1 %failed, label %done, label %copy, !prof {RARELY}
copy:
  %target = inttoptr i64 %moved to ptr
  %source = inttoptr i64 %items to ptr
  %used = mul i64 %capacity, %item_bytes
  call void @llvm.memmove.p0.p0.i64(ptr %target, ptr %source, i64 %used, i1 false)
  {_store("capacity", "%room", HEAD_TAG)}
  {_store("items", "%moved", HEAD_TAG)}
  call void @retain(ptr %context, i64 %list)
  br label %done
done:
  ret i64 %moved
}}

define internal void @open_region(ptr %context, ptr %mark) alwaysinline nounwind {{
  {_load("top", "context", TOP)}
  {_load("limit", "context", LIMIT)}
  {_load("serial", "context", SERIAL)}
  {_load("oldest", "context", OLDEST)}
  %with_oldest = insertvalue [4 x i64] poison, i64 %oldest, 0
  %with_top = insertvalue [4 x i64] %with_oldest, i64 %top, 1
  %with_limit = insertvalue [4 x i64] %with_top, i64 %limit, 2
  %whole = insertvalue [4 x i64] %with_limit, i64 %serial, 3
  store [4 x i64] %whole, ptr %mark
  {_store("oldest", LARGEST)}
  ret void
}}

define internal void @keep_region(ptr %context, ptr %mark) alwaysinline nounwind {{
  {_load("oldest", "context", OLDEST)}
  %before = load i64, ptr %mark
  %older = call i64 @llvm.smin.i64(i64 %before, i64 %oldest)
  {_store("oldest", "%older")}
  store i64 {LARGEST}, ptr %mark
  ret void
}}

define internal void @release_region(ptr %context, ptr %mark) alwaysinline nounwind {{
  {_load("top", "context", TOP)}
  {_load("limit", "context", LIMIT)}
  {_load("oldest", "context", OLDEST)}
  %whole = load [4 x i64], ptr %mark
  %old_top = extractvalue [4 x i64] %whole, 1
  %old_limit = extractvalue [4 x i64] %whole, 2
  %first = extractvalue [4 x i64] %whole, 3
  %held = icmp slt i64 %oldest, %first
  %new_top = select i1 %held, i64 %top, i64 %old_top
  %new_limit = select i1 %held, i64 %limit, i64 %old_limit
  {_store("top", "%new_top")}
  {_store("limit", "%new_limit")}
  call void @keep_region(ptr %context, ptr %mark)
  ret void
}}
"""
