#include "cluster/facts.h"

#include <inttypes.h>
#include <stdlib.h>

/* There is room above it for the ids of new groups. */
static const uint64_t HIGHEST_ID = INT64_MAX / 2;

static fm_status_t check_id(uint64_t id)
{
    return id <= HIGHEST_ID
               ? FM_OK
               : FM_FAIL(FM_ERROR_ARGUMENT, "the id %" PRIu64 " is above %" PRIu64, id, HIGHEST_ID);
}

fm_status_t fm_facts_create(uint64_t last_id, fm_facts_t **facts)
{
    FM_ENTER_MAKING(facts);
    FM_TRY(check_id(last_id));
    *facts = fm_alloc(1, sizeof **facts);
    if (!*facts)
        return FM_ERROR_MEMORY;
    (*facts)->last_id = last_id;
    return FM_OK;
}

void fm_facts_destroy(fm_facts_t *facts)
{
    if (facts)
        free(facts->items);
    free(facts);
}

fm_status_t fm_facts_append(fm_facts_t *facts, fm_stated_fact fact)
{
    fm_stated_fact *grown = fm_grow(facts->items, &facts->capacity, facts->count + 1, sizeof fact);
    if (!grown)
        return FM_ERROR_MEMORY;
    facts->items = grown;
    grown[facts->count++] = fact;
    facts->last_id = FM_MAX(facts->last_id, fact.id);
    return FM_OK;
}

fm_status_t fm_facts_add(fm_facts_t *facts, size_t face, fm_fact_t fact, uint64_t id)
{
    fm_enter();
    FM_REQUIRE(facts);
    FM_TRY(check_id(id));
    if ((unsigned)fact > FM_FACT_IGNORED)
        return FM_FAIL(FM_ERROR_ARGUMENT, "%d is no fm_fact_t", (int)fact);
    if (fact == FM_FACT_IGNORED && id != 0)
        return FM_FAIL(FM_ERROR_ARGUMENT, "a face is ignored in all groups, so give the id 0");
    if ((fact == FM_FACT_IS_IN || fact == FM_FACT_NOT_IN) && id == 0)
        return FM_FAIL(FM_ERROR_ARGUMENT, "a correction needs a group's id, which is 1 or more");
    return fm_facts_append(facts, (fm_stated_fact){face, fact, id});
}

static void correct(fm_standing *face, fm_stated_fact fact, fm_arena *arena)
{
    if (fact.kind != FM_FACT_NOT_IN) {
        *face = (fm_standing){fact.id, false, fact.kind == FM_FACT_IGNORED, face->rejections};
        return;
    }
    if (face->id == fact.id)
        *face = (fm_standing){.rejections = face->rejections};
    const fm_rejection rejection = {fact.id, face->rejections};
    face->rejections = fm_arena_copy(arena, &rejection, 1, sizeof rejection);
}

fm_status_t fm_facts_settle(const fm_facts_t *facts, size_t count, fm_arena *arena,
                            const fm_standing **standings)
{
    fm_standing *faces = FM_NEW(arena, fm_standing, count);
    const size_t stated = faces && facts ? facts->count : 0;
    for (size_t i = 0; i < stated; i++) {
        const fm_stated_fact fact = facts->items[i];
        if (fact.face >= count)
            return FM_FAIL(FM_ERROR_ARGUMENT, "there is a fact about face %zu, but only %zu faces",
                           fact.face, count);
        if (fact.kind == FM_FACT_WAS_IN)
            faces[fact.face] = (fm_standing){fact.id, true};
    }
    for (size_t i = 0; i < stated; i++)
        if (facts->items[i].kind != FM_FACT_WAS_IN)
            correct(&faces[facts->items[i].face], facts->items[i], arena);
    *standings = faces;
    return arena->failed ? FM_ERROR_MEMORY : FM_OK;
}
