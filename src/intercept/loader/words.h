/* What entry points are made of. They know no types, and take each argument as a machine word. */
#ifndef PAK_INTERCEPT_LOADER_WORDS_H
#define PAK_INTERCEPT_LOADER_WORDS_H

#define EXPORT __attribute__((visibility("default")))

typedef void *word;

#define LIST_0(item, none) none
#define LIST_1(item, none) item(1)
#define LIST_2(item, none) LIST_1(item, none), item(2)
#define LIST_3(item, none) LIST_2(item, none), item(3)
#define LIST_4(item, none) LIST_3(item, none), item(4)
#define LIST_5(item, none) LIST_4(item, none), item(5)
#define LIST_6(item, none) LIST_5(item, none), item(6)
#define LIST_7(item, none) LIST_6(item, none), item(7)
#define LIST_8(item, none) LIST_7(item, none), item(8)
#define LIST_9(item, none) LIST_8(item, none), item(9)
#define LIST_10(item, none) LIST_9(item, none), item(10)
#define LIST_11(item, none) LIST_10(item, none), item(11)
#define LIST_12(item, none) LIST_11(item, none), item(12)
#define LIST_13(item, none) LIST_12(item, none), item(13)
#define LIST_14(item, none) LIST_13(item, none), item(14)
#define PARAMETER(number) word a##number
#define ARGUMENT(number) a##number

#endif
