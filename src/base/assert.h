/* States what adit's own code guarantees; never use it on input, or on what a device returns. It is
 * checked in every build that has the tests. In a release the condition is not evaluated. */
#ifndef ADIT_BASE_ASSERT_H
#define ADIT_BASE_ASSERT_H

#ifdef ADIT_ASSERTIONS
#define ADIT_ASSERT(condition)                                                                     \
    ((condition) ? (void)0 : adit_assertion_failed(__FILE__, __LINE__, #condition))
#else
#define ADIT_ASSERT(condition) ((void)sizeof(!(condition)))
#endif

/* Says so on standard error, and aborts. */
_Noreturn void adit_assertion_failed(const char *file, int line, const char *condition);

#endif
