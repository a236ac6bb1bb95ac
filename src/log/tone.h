#ifndef ADIT_LOG_TONE_H
#define ADIT_LOG_TONE_H

typedef enum adit_tone {
    ADIT_LOG_DEBUG, /* shown only when verbose */
    ADIT_LOG_INFO,
    ADIT_LOG_GOOD,
    ADIT_LOG_WARNING, /* begins "warning: " */
    ADIT_LOG_ERROR,   /* begins "error: " */
    ADIT_LOG_PLAIN,   /* no time stamp: start-up blocks and tables */
    ADIT_LOG_HEADING, /* the same, in bold */
} adit_tone;

#endif
