/* The names of MPI's error classes, whose numbers differ between MPIs. */
#ifndef PAK_INTERCEPT_MPI_ERROR_NAMES_H
#define PAK_INTERCEPT_MPI_ERROR_NAMES_H

char const *pak_error_class_name(int error_class);

#endif
