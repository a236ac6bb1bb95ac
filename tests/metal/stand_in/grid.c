/* Runs a grid, group by group. A group's threads are coroutines, each of which runs on to its next
 * barrier or shuffle, so a missing barrier gives a wrong result. */
#include "stand_in.h"

enum {
    MAX_THREADS = 1024,
    STACK_WORDS = 8192,
    SIMD_WIDTH = 32
};

/* A stopped coroutine's stack begins with its saved registers, the return address among them. */
void switch_stack(void **save, void *resume);
/* clang-format off */
__asm__(".text\n.hidden switch_stack\n.globl switch_stack\n.p2align 4\nswitch_stack:\n"
#ifdef __aarch64__
#define FRAME_WORDS 20
#define RETURN_WORD 1
        "stp x29, x30, [sp, -160]!\n stp x19, x20, [sp, 16]\n stp x21, x22, [sp, 32]\n"
        "stp x23, x24, [sp, 48]\n stp x25, x26, [sp, 64]\n stp x27, x28, [sp, 80]\n"
        "stp d8, d9, [sp, 96]\n stp d10, d11, [sp, 112]\n stp d12, d13, [sp, 128]\n"
        "stp d14, d15, [sp, 144]\n"
        "mov x2, sp\n str x2, [x0]\n mov sp, x1\n"
        "ldp x19, x20, [sp, 16]\n ldp x21, x22, [sp, 32]\n ldp x23, x24, [sp, 48]\n"
        "ldp x25, x26, [sp, 64]\n ldp x27, x28, [sp, 80]\n ldp d8, d9, [sp, 96]\n"
        "ldp d10, d11, [sp, 112]\n ldp d12, d13, [sp, 128]\n ldp d14, d15, [sp, 144]\n"
        "ldp x29, x30, [sp], 160\n ret\n"
#else
#define FRAME_WORDS 8
#define RETURN_WORD 6
        "push %rbp\n push %rbx\n push %r12\n push %r13\n push %r14\n push %r15\n"
        "mov %rsp, (%rdi)\n mov %rsi, %rsp\n"
        "pop %r15\n pop %r14\n pop %r13\n pop %r12\n pop %rbx\n pop %rbp\n ret\n"
#endif
);
/* clang-format on */

static struct {
    const kernel *kernel;
    void *const *arguments;
    uint32_t groups, threads, group, current, ended;
    unsigned round;
    bool can_shuffle;
    void *scheduler, *stopped[MAX_THREADS];
    uint32_t offered[2][MAX_THREADS]; /* for shuffles, in even and odd rounds */
    _Alignas(16) implementation stacks[MAX_THREADS][STACK_WORDS];
} grid;

static void yield(void)
{
    switch_stack(&grid.stopped[grid.current], grid.scheduler);
}

static void run_thread(void)
{
    const uint32_t place[4] = {grid.current, grid.group, grid.threads, grid.groups};
    grid.kernel->run(grid.arguments, place);
    grid.ended++;
    yield();
}

static void run_group(void)
{
    for (uint32_t i = 0; i < grid.threads; i++) {
        implementation *frame = &grid.stacks[i][STACK_WORDS - FRAME_WORDS - i % 64 * 8];
        frame[RETURN_WORD] = run_thread;
        grid.stopped[i] = frame;
    }
    for (grid.ended = 0; grid.ended == 0; grid.round++)
        for (grid.current = 0; grid.current < grid.threads; grid.current++)
            switch_stack(&grid.scheduler, grid.stopped[grid.current]);
    if (grid.ended != grid.threads)
        refuse("only part of a group of %s came to a barrier", grid.kernel->name);
}

void run_grid(const kernel *k, void *const *arguments, uint32_t groups, uint32_t threads)
{
    grid.kernel = k;
    grid.can_shuffle = !is_virtual();
    grid.arguments = arguments;
    grid.groups = groups;
    grid.threads = threads;
    for (grid.group = 0; grid.group < groups; grid.group++)
        run_group();
}

static uint32_t shuffle_xor(uint32_t value, uint32_t mask)
{
    uint32_t *offered = grid.offered[grid.round % 2];
    const uint32_t other = grid.current ^ mask;
    if (!grid.can_shuffle || mask >= SIMD_WIDTH || other >= grid.threads)
        refuse("a shuffle that this GPU cannot do, in %s", grid.kernel->name);
    offered[grid.current] = value;
    yield();
    return offered[other];
}

const services grid_services = {yield, shuffle_xor, refuse};
