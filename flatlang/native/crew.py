"""Threads that share out numbered jobs with the machine code that asks. They never run Python, and need no GIL.

Whoever asks holds the GIL, so one crew serves the process. It takes jobs from the front while the others take them
from the back, so it never waits for a thread that has not started one, and a core mostly meets the same data again.
"""

MOST_THREADS = 32

# ---- Words of the crew, each group in a cache line of its own
OFFER = 0  # the first job left, one past the last, and how many threads may take part
DONE, LATE = 16, 17  # jobs that the others have finished; the naps that the asker has had to take
JOB, CONTEXT = 32, 33
NEVER_FREE = 34  # a lock, to nap on
ASLEEP, LOCKS = 48, 48 + MOST_THREADS  # one for each thread
CREW_WORDS = LOCKS + MOST_THREADS

FIRST_SHIFT, END_SHIFT = 32, 8
MOST_JOBS = 2**24 - 1
# Looks for more work before a thread sleeps, and at the last job before the asker naps: each about 100 microseconds.
SPINS = 200_000
NAP_MICROSECONDS, NAPS = 100, 8
# A thread that keeps the asker waiting for longer has lost its core. On a busy machine it does best to stay away,
# so it rests for this long for each nap.
REST_MICROSECONDS = 5000


def _word(index: int) -> str:
    return f"ptr getelementptr (i64, ptr @flatlang_crew, i64 {index})"


CREW = f"""
@flatlang_crew = external global [{CREW_WORDS} x i64]
declare i32 @PyThread_acquire_lock_timed(ptr, i64, i32) nounwind
declare void @PyThread_release_lock(ptr) nounwind

define internal i64 @take_job(i64 %thread) nounwind {{
  br label %look
look:
  %offer = load atomic i64, {_word(OFFER)} monotonic, align 8
  %first = lshr i64 %offer, {FIRST_SHIFT}
  %upper = lshr i64 %offer, {END_SHIFT}
  %end = and i64 %upper, {MOST_JOBS}
  %threads = and i64 %offer, {(1 << END_SHIFT) - 1}
  %is_left = icmp ult i64 %first, %end
  %is_asked = icmp ult i64 %thread, %threads
  %may_take = and i1 %is_left, %is_asked
  br i1 %may_take, label %take, label %none
take:
  %is_asker = icmp eq i64 %thread, 0
  %step = select i1 %is_asker, i64 {1 << FIRST_SHIFT}, i64 {-1 << END_SHIFT}
  %rest = add i64 %offer, %step
  %outcome = cmpxchg {_word(OFFER)}, i64 %offer, i64 %rest acquire monotonic
  %is_taken = extractvalue {{i64, i1}} %outcome, 1
  br i1 %is_taken, label %taken, label %look
taken:
  %last = sub i64 %end, 1
  %job = select i1 %is_asker, i64 %first, i64 %last
  ret i64 %job
none:
  ret i64 -1
}}

define internal void @nap(i64 %microseconds) nounwind {{
  %lock = load ptr, {_word(NEVER_FREE)}
  call i32 @PyThread_acquire_lock_timed(ptr %lock, i64 %microseconds, i32 0)
  ret void
}}

define internal void @share_out(ptr %context, ptr %function, i64 %count, i64 %threads) noinline nounwind {{
start:
  store ptr %function, {_word(JOB)}
  store ptr %context, {_word(CONTEXT)}
  store atomic i64 0, {_word(DONE)} monotonic, align 8
  store atomic i64 0, {_word(LATE)} monotonic, align 8
  %end = shl i64 %count, {END_SHIFT}
  %offer = or i64 %end, %threads
  store atomic i64 %offer, {_word(OFFER)} release, align 8
  br label %rouse
rouse:
  %thread = phi i64 [1, %start], [%next, %roused]
  %asleep.at = getelementptr i64, {_word(ASLEEP)}, i64 %thread
  %asleep = atomicrmw xchg ptr %asleep.at, i64 0 monotonic
  %is_asleep = icmp ne i64 %asleep, 0
  br i1 %is_asleep, label %wake, label %roused
wake:
  %lock.at = getelementptr i64, {_word(LOCKS)}, i64 %thread
  %lock = load ptr, ptr %lock.at
  call void @PyThread_release_lock(ptr %lock)
  br label %roused
roused:
  %next = add i64 %thread, 1
  %are_more = icmp ult i64 %next, %threads
  br i1 %are_more, label %rouse, label %take
take:
  %others = phi i64 [%count, %roused], [%fewer, %work]
  %job = call i64 @take_job(i64 0)
  %is_over = icmp slt i64 %job, 0
  br i1 %is_over, label %wait, label %work
work:
  call fastcc {{}} %function(ptr %context, i64 %job, i64 0)
  %fewer = sub i64 %others, 1
  br label %take
wait:
  %looks = phi i64 [0, %take], [%more, %again], [%more, %doze]
  %done = load atomic i64, {_word(DONE)} acquire, align 8
  %is_done = icmp eq i64 %done, %others
  br i1 %is_done, label %leave, label %again
again:
  %more = add i64 %looks, 1
  %is_soon = icmp ult i64 %looks, {SPINS}
  br i1 %is_soon, label %wait, label %doze
doze:
  %late = sub i64 %looks, {SPINS}
  store atomic i64 %late, {_word(LATE)} monotonic, align 8
  call void @nap(i64 {NAP_MICROSECONDS})
  br label %wait
leave:
  ret void
}}
"""

# What each thread runs, given its number.
HAND = f"""{CREW}
define void @entry(ptr %number) nounwind {{
start:
  %thread = ptrtoint ptr %number to i64
  br label %take
take:
  %looks = phi i64 [0, %start], [0, %work], [0, %rest], [0, %sleep], [%more, %idle]
  %job = call i64 @take_job(i64 %thread)
  %is_none = icmp slt i64 %job, 0
  br i1 %is_none, label %idle, label %work
work:
  %function = load ptr, {_word(JOB)}
  %context = load ptr, {_word(CONTEXT)}
  call fastcc {{}} %function(ptr %context, i64 %job, i64 %thread)
  %late = load atomic i64, {_word(LATE)} monotonic, align 8
  atomicrmw add {_word(DONE)}, i64 1 release
  %is_late = icmp ugt i64 %late, {NAPS}
  br i1 %is_late, label %rest, label %take
rest:
  %rest.long = mul i64 %late, {REST_MICROSECONDS}
  call void @nap(i64 %rest.long)
  br label %take
idle:
  %more = add i64 %looks, 1
  %is_soon = icmp ult i64 %looks, {SPINS // 2}
  br i1 %is_soon, label %take, label %sleep
sleep:
  %asleep.at = getelementptr i64, {_word(ASLEEP)}, i64 %thread
  store atomic i64 1, ptr %asleep.at monotonic, align 8
  %lock.at = getelementptr i64, {_word(LOCKS)}, i64 %thread
  %lock = load ptr, ptr %lock.at
  call i32 @PyThread_acquire_lock_timed(ptr %lock, i64 -1, i32 0)
  br label %take
}}
"""
