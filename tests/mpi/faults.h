/* Real causes of each signal that the library handles. */
#ifndef PAK_TESTS_FAULTS_H
#define PAK_TESTS_FAULTS_H

struct fault {
    char const *name; /* the signal's, or "overflow" for the stack's */
    int signal;
    void (*cause)(void);
};

struct fault const *find_fault(char const *name);

/* The page that SIGSEGV's cause writes to, and what makes that write succeed. */
extern char *volatile forbidden_page;
void allow_forbidden_page(void);

#endif
