#ifndef BASE_PROCESSORS_H
#define BASE_PROCESSORS_H

/* How many this process may keep busy, by its affinity and by the quota of its control group. */
int processors_available(void);

/* The same, but 0 if that is the whole machine, which is what other libraries assume. */
int processors_rationed(void);

/* The least quota of a control group and of those above it, rounded up; or INT_MAX. `root` is where
 * the groups are mounted. */
int processors_in_quota(const char *root, const char *group);

#endif
