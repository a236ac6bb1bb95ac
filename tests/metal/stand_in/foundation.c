/* NSString, NSArray and NSError. */
#include <stdlib.h>
#include <string.h>

#include "stand_in.h"

typedef struct string {
    object base;
    char *text;
} string;

/* Overwritten, so that a pointer which outlived its string shows. */
static void destroy_string(void *self)
{
    char *text = ((string *)self)->text;
    memset(text, '?', strlen(text));
}

static const char *utf8(const string *self)
{
    return self->text;
}

static const kind string_kind = {"NSString", METHODS(METHOD("UTF8String", utf8)), destroy_string};

object *new_string(const char *text)
{
    if (!text)
        refuse("a string was made of NULL");
    const size_t size = strlen(text) + 1;
    string *self = create(&string_kind, sizeof *self + size);
    self->text = memcpy(self + 1, text, size);
    return &self->base;
}

const char *text_of(const object *self)
{
    return utf8(expect(self, &string_kind));
}

static object *string_with(object *self, selector name, const char *text)
{
    return autorelease(new_string(text));
}

static const kind string_class_kind = {"class NSString",
                                       METHODS(METHOD("stringWithUTF8String:", string_with)), NULL};
object string_class = {&string_class_kind, 1};

/* An array, or an error with its description. */
typedef struct holder {
    object base;
    object *held;
    long code;
} holder;

static void destroy_holder(void *self)
{
    if (((holder *)self)->held)
        release(((holder *)self)->held);
}

static unsigned long count(const holder *self)
{
    return self->held != NULL;
}

static object *object_at(const holder *self, selector name, unsigned long index)
{
    if (index >= count(self))
        refuse("index %lu is past the end of an array", index);
    return self->held;
}

static const kind array_kind = {
    "NSArray", METHODS(METHOD("count", count), METHOD("objectAtIndex:", object_at)),
    destroy_holder};

object *new_array(object *only)
{
    holder *self = create(&array_kind, sizeof *self);
    self->held = only;
    return &self->base;
}

static long code_of(const holder *self)
{
    return self->code;
}

static object *description(const holder *self)
{
    return self->held;
}

static const kind error_kind = {
    "NSError", METHODS(METHOD("code", code_of), METHOD("localizedDescription", description)),
    destroy_holder};

object *new_error(long code, const char *text)
{
    holder *self = create(&error_kind, sizeof *self);
    self->held = new_string(text);
    self->code = code;
    return &self->base;
}
