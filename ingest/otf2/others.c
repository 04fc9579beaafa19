/* Records of threads, locks and the monitor itself. */
#include "ingest/otf2/stream.h"

static OTF2_CallbackCode on_old_fork(OTF2_RECORD, uint32_t team_size)
{
    medea_otf2_add(data, tick, MEDEA_EVENT_FORK)->team_size = team_size;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_fork(OTF2_RECORD, UNUSED OTF2_Paradigm model, uint32_t team_size)
{
    return on_old_fork(location, tick, position, data, attributes, team_size);
}

static OTF2_CallbackCode on_old_join(OTF2_RECORD)
{
    medea_otf2_add(data, tick, MEDEA_EVENT_JOIN);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_join(OTF2_RECORD, UNUSED OTF2_Paradigm model)
{
    return on_old_join(location, tick, position, data, attributes);
}

/* Each threading model numbers its locks from 0, so those of others than OpenMP get the top bit. */
static OTF2_CallbackCode add_lock(otf2_stream *stream, uint64_t tick, medea_event_kind kind,
                                  OTF2_Paradigm model, uint32_t lock, uint32_t sequence)
{
    medea_event *event = medea_otf2_add(stream, tick, kind);
    event->lock = model == OTF2_PARADIGM_OPENMP ? lock : lock ^ UINT32_C(1) << 31;
    event->sequence = sequence;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_acquire(OTF2_RECORD, OTF2_Paradigm model, uint32_t lock, uint32_t order)
{
    return add_lock(data, tick, MEDEA_EVENT_LOCK_ACQUIRE, model, lock, order);
}

static OTF2_CallbackCode on_release(OTF2_RECORD, OTF2_Paradigm model, uint32_t lock, uint32_t order)
{
    return add_lock(data, tick, MEDEA_EVENT_LOCK_RELEASE, model, lock, order);
}

static OTF2_CallbackCode on_old_acquire(OTF2_RECORD, uint32_t lock, uint32_t order)
{
    return add_lock(data, tick, MEDEA_EVENT_LOCK_ACQUIRE, OTF2_PARADIGM_OPENMP, lock, order);
}

static OTF2_CallbackCode on_old_release(OTF2_RECORD, uint32_t lock, uint32_t order)
{
    return add_lock(data, tick, MEDEA_EVENT_LOCK_RELEASE, OTF2_PARADIGM_OPENMP, lock, order);
}

/* EZTrace names no contingent, which leaves nothing to match the thread with. */
static OTF2_CallbackCode add_thread(otf2_stream *stream, uint64_t tick, medea_event_kind kind,
                                    uint32_t id, uint64_t sequence)
{
    const uint32_t contingent = medea_otf2_index(stream, OTF2_DEFINES_COMMUNICATOR, id);
    if (contingent != MEDEA_NONE) {
        medea_event *event = medea_otf2_add(stream, tick, kind);
        event->communicator = contingent;
        event->sequence = sequence;
    }
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_thread_create(OTF2_RECORD, uint32_t id, uint64_t sequence)
{
    return add_thread(data, tick, MEDEA_EVENT_THREAD_CREATE, id, sequence);
}

static OTF2_CallbackCode on_thread_begin(OTF2_RECORD, uint32_t id, uint64_t sequence)
{
    return add_thread(data, tick, MEDEA_EVENT_THREAD_BEGIN, id, sequence);
}

static OTF2_CallbackCode on_thread_end(OTF2_RECORD, uint32_t id, uint64_t sequence)
{
    return add_thread(data, tick, MEDEA_EVENT_THREAD_END, id, sequence);
}

static OTF2_CallbackCode on_thread_wait(OTF2_RECORD, uint32_t id, uint64_t sequence)
{
    return add_thread(data, tick, MEDEA_EVENT_THREAD_WAIT, id, sequence);
}

static OTF2_CallbackCode on_measurement(OTF2_RECORD, OTF2_MeasurementMode mode)
{
    medea_otf2_add(data, tick,
                   mode == OTF2_MEASUREMENT_ON ? MEDEA_EVENT_RESUME : MEDEA_EVENT_PAUSE);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_flush(OTF2_RECORD, OTF2_TimeStamp stop)
{
    otf2_stream *stream = data;
    if (stop > tick) {
        stream->outcome.flush_count++;
        stream->outcome.flush_s +=
            (double)(stop - tick) / (double)stream->archive->ticks_per_second;
    }
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_unknown(OTF2_RECORD)
{
    otf2_stream *stream = data;
    stream->outcome.unknown_count++;
    return OTF2_CALLBACK_SUCCESS;
}

void medea_otf2_watch_others(OTF2_EvtReaderCallbacks *all)
{
    OTF2_EvtReaderCallbacks_SetThreadForkCallback(all, on_fork);
    OTF2_EvtReaderCallbacks_SetThreadJoinCallback(all, on_join);
    OTF2_EvtReaderCallbacks_SetOmpForkCallback(all, on_old_fork);
    OTF2_EvtReaderCallbacks_SetOmpJoinCallback(all, on_old_join);
    OTF2_EvtReaderCallbacks_SetThreadAcquireLockCallback(all, on_acquire);
    OTF2_EvtReaderCallbacks_SetThreadReleaseLockCallback(all, on_release);
    OTF2_EvtReaderCallbacks_SetOmpAcquireLockCallback(all, on_old_acquire);
    OTF2_EvtReaderCallbacks_SetOmpReleaseLockCallback(all, on_old_release);
    OTF2_EvtReaderCallbacks_SetThreadCreateCallback(all, on_thread_create);
    OTF2_EvtReaderCallbacks_SetThreadBeginCallback(all, on_thread_begin);
    OTF2_EvtReaderCallbacks_SetThreadEndCallback(all, on_thread_end);
    OTF2_EvtReaderCallbacks_SetThreadWaitCallback(all, on_thread_wait);
    OTF2_EvtReaderCallbacks_SetMeasurementOnOffCallback(all, on_measurement);
    OTF2_EvtReaderCallbacks_SetBufferFlushCallback(all, on_flush);
    OTF2_EvtReaderCallbacks_SetUnknownCallback(all, on_unknown);
}
