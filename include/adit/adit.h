/* What all of libadit's headers share.
 *
 * Throughout the library: outputs come first in an argument list; a pointer may be NULL only
 * where its comment says so; and any function may be called from several threads at once,
 * unless its header says otherwise. */
#ifndef ADIT_ADIT_H
#define ADIT_ADIT_H

#if defined(_WIN32) && defined(ADIT_EXPORTING)
#define ADIT_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define ADIT_API __attribute__((visibility("default")))
#else
#define ADIT_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The library's version, as "major.minor.patch". */
ADIT_API const char *adit_version(void);

#ifdef __cplusplus
}
#endif

#endif
