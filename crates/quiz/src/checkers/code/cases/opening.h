#include <math.h>
#include <string.h>

#ifdef __cplusplus
/* It becomes whichever pointer the function takes. */
struct grasp_any {
    void *pointer;
    template <class T> operator T *() const { return (T *)pointer; }
};
#define GRASP_ANY(list) grasp_any{list}
#else
#define GRASP_ANY(list) (void *)list
#endif

#define GRASP_REPORT printf("\n" GRASP_MARK " value ")
#define GRASP_LIST(list, length) \
    GRASP_REPORT; \
    printf("["); \
    for (int grasp_at = 0; grasp_at < (grasp_size < 0 ? length : grasp_size); grasp_at++) { \
        if (grasp_at) printf(","); \
        grasp_number(list[grasp_at]); \
    } \
    printf("]")

static void grasp_number(long double value) {
    if (isinf(value)) printf(value > 0 ? "\"∞\"" : "\"-∞\"");
    else printf("%.20Lg", value);
}

static void grasp_text(const char *text) {
    GRASP_REPORT;
    putchar('"');
    for (; *text; text++) {
        if (*text == '"' || *text == '\\' || (*text > 0 && *text < ' ')) printf("\\u%04x", *text);
        else putchar(*text);
    }
    putchar('"');
}
