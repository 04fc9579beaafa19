#include "analysis/jobs/scheduler/releases.h"
#include <math.h>
#include <stdlib.h>

typedef struct medea_release_node {
    medea_job_release release;
    double sum;
    uint32_t priority, children[2];
} release_node;

static bool is_after(medea_job_release a, medea_job_release b)
{
    return a.time > b.time || (a.time == b.time && a.job > b.job);
}

static uint32_t refresh(release_node *nodes, uint32_t at)
{
    nodes[at].sum = nodes[at].release.processors + nodes[nodes[at].children[0]].sum +
                    nodes[nodes[at].children[1]].sum;
    return at;
}

/* Each of these three returns the subtree's new root. */
static uint32_t insert(release_node *nodes, uint32_t at, uint32_t added)
{
    if (at == 0)
        return added;
    const bool side = is_after(nodes[added].release, nodes[at].release);
    const uint32_t child = insert(nodes, nodes[at].children[side], added);
    nodes[at].children[side] = child;
    if (nodes[child].priority <= nodes[at].priority)
        return refresh(nodes, at);
    nodes[at].children[side] = nodes[child].children[!side];
    nodes[child].children[!side] = refresh(nodes, at);
    return refresh(nodes, child);
}

static uint32_t join(release_node *nodes, uint32_t early, uint32_t late)
{
    if (early == 0 || late == 0)
        return early + late;
    if (nodes[early].priority > nodes[late].priority) {
        nodes[early].children[1] = join(nodes, nodes[early].children[1], late);
        return refresh(nodes, early);
    }
    nodes[late].children[0] = join(nodes, early, nodes[late].children[0]);
    return refresh(nodes, late);
}

static uint32_t erase(medea_job_releases *releases, uint32_t at, medea_job_release release)
{
    release_node *node = &releases->nodes[at];
    if (node->release.job != release.job) {
        uint32_t *child = &node->children[is_after(release, node->release)];
        *child = erase(releases, *child, release);
        return refresh(releases->nodes, at);
    }
    const uint32_t rest = join(releases->nodes, node->children[0], node->children[1]);
    node->children[0] = releases->unused;
    releases->unused = at;
    return rest;
}

bool medea_job_releases_add(medea_job_releases *releases, medea_job_release release)
{
    uint32_t at = releases->unused;
    if (at != 0) {
        releases->unused = releases->nodes[at].children[0];
    } else {
        if (!medea_reserve(releases->nodes, releases->capacity, releases->count + 2))
            return false;
        releases->nodes[0] = (release_node){.release.time = INFINITY};
        at = (uint32_t)++releases->count;
    }
    releases->nodes[at] = (release_node){release, release.processors,
                                         .priority = (uint32_t)medea_mix(release.job + 1ULL)};
    releases->root = insert(releases->nodes, releases->root, at);
    return true;
}

void medea_job_releases_remove(medea_job_releases *releases, medea_job_release release)
{
    releases->root = erase(releases, releases->root, release);
}

medea_job_release medea_job_releases_first(const medea_job_releases *releases)
{
    uint32_t at = releases->root;
    if (at == 0)
        return (medea_job_release){.time = INFINITY};
    while (releases->nodes[at].children[0] != 0)
        at = releases->nodes[at].children[0];
    return releases->nodes[at].release;
}

double medea_job_releases_time_for(const medea_job_releases *releases, double processors)
{
    double time = INFINITY;
    for (uint32_t at = releases->root; at != 0;) {
        const release_node *node = &releases->nodes[at];
        const double so_far = node->sum - releases->nodes[node->children[1]].sum;
        const bool is_enough = so_far >= processors;
        time = is_enough ? node->release.time : time;
        processors -= is_enough ? 0 : so_far;
        at = node->children[!is_enough];
    }
    return time;
}

double medea_job_releases_by(const medea_job_releases *releases, double time)
{
    double processors = 0;
    for (uint32_t at = releases->root; at != 0;) {
        const release_node *node = &releases->nodes[at];
        const bool is_back = node->release.time <= time;
        processors += is_back ? node->sum - releases->nodes[node->children[1]].sum : 0;
        at = node->children[is_back];
    }
    return processors;
}

void medea_job_releases_release(medea_job_releases *releases)
{
    free(releases->nodes);
    *releases = (medea_job_releases){0};
}
