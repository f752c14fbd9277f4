/*
 * Sums and votes of a team and of the group. All threads of the group call these together, since
 * without subgroups they go through shared memory. The kernel defines TALLIES, the number of sums
 * that it keeps at a time.
 */

/* A team is eight neighbouring threads. */
FUNCTION int team()
{
    return THREAD >> 3 & 7; /* the compiler need not know how many threads there are */
}

FUNCTION int member()
{
    return THREAD & 7;
}

#ifdef HAS_SUBGROUPS

FUNCTION int team_sum(int value)
{
    int sum = value;
    UNROLL
    for (int distance = 1; distance < TEAM_SIZE; distance *= 2)
        sum += subgroup_swap(sum, distance);
    return sum;
}

/* It holds if the condition does for this thread. Where it does not, team_sum() may be skipped. */
#define nearby(condition) subgroup_any(condition)

#else /* A team stands in for a subgroup. */

SHARED int exchanged[GROUP_SIZE];

FUNCTION int sum_of_first(int members, int value)
{
    exchanged[THREAD] = value;
    BARRIER();
    int sum = 0;
    ROLLED
    for (int i = 0; i < members; i++)
        sum += exchanged[team() * TEAM_SIZE + i];
    BARRIER();
    return sum;
}

#define MOST_SUBGROUPS         TEAMS
#define SUBGROUPS              TEAMS
#define SUBGROUP               team()
#define LEADS_SUBGROUP         (member() == 0)
#define nearby(condition)      true
#define TEAM_BARRIER()         BARRIER()
#define team_sum(value)        sum_of_first(TEAM_SIZE, value)
#define subgroup_sum(value)    sum_of_first(TEAM_SIZE, value)
#define subgroup_count(voting) sum_of_first(TEAM_SIZE, (voting) ? 1 : 0)
#define subgroup_rank(voting)  sum_of_first(member(), (voting) ? 1 : 0)

#endif

#if TALLIES > 0

SHARED int tallies[TALLIES * MOST_SUBGROUPS];

FUNCTION void enter_tally(int tally, int value)
{
    if (LEADS_SUBGROUP)
        tallies[tally * MOST_SUBGROUPS + SUBGROUP] = value;
}

/* After the next barrier, total() has the group's sum, or its votes. */
FUNCTION void post_sum(int tally, int value)
{
    enter_tally(tally, subgroup_sum(value));
}

FUNCTION void post_vote(int tally, bool voting)
{
    enter_tally(tally, subgroup_count(voting));
}

FUNCTION int total_of_first(int subgroups, int tally)
{
    int sum = 0;
    ROLLED
    for (int i = 0; i < SUBGROUPS; i++)
        sum += i < subgroups ? tallies[tally * MOST_SUBGROUPS + i] : 0;
    return sum;
}

FUNCTION int total(int tally)
{
    return total_of_first(SUBGROUPS, tally);
}

/* Numbers the threads that have voted, from 0. */
FUNCTION int rank_in_vote(int tally, bool voting)
{
    return subgroup_rank(voting) + total_of_first(SUBGROUP, tally);
}

#endif

#undef TALLIES
