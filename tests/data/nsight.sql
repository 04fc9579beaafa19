-- Two ranks in one export of Nsight Systems. A global id is pid * 2^24 + tid.
CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT);
INSERT INTO StringIds VALUES (1, 'cudaLaunchKernel_v7000'), (2, 'void solve<float>(float *)'),
    (3, 'cudaEventRecord_v3020'), (4, 'cudaStreamWaitEvent_v3020'), (5, 'cudaMemcpyAsync_v3020'),
    (6, 'cudaStreamSynchronize_v3020'), (7, 'MPI_Send'), (8, 'MPI_Irecv'), (9, 'MPI_Wait'),
    (10, 'MPI_Allreduce'), (11, 'cudaLaunchKernel');
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, eventClass, globalTid, correlationId, nameId);
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (1000, 2000, 0, 83886085, 1, 1),
    (900, 2100, 67, 83886085, 1, 11), (3000, 4000, 0, 83886085, 2, 3),
    (5000, 6000, 0, 83886085, 3, 4), (7000, 8000, 0, 83886085, 4, 5),
    (9000, 61000, 0, 83886085, 5, 6);
CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, deviceId, streamId, correlationId, globalPid,
    demangledName);
INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (3000, 50000, 1, 7, 1, 83886080, 2);
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (start, end, deviceId, streamId, correlationId, globalPid,
    bytes, copyKind, srcKind, dstKind);
INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (51000, 60000, 1, 8, 4, 83886080, 90000, 2, 2, 1);
CREATE TABLE CUPTI_ACTIVITY_KIND_CUDA_EVENT (streamId, correlationId, globalPid, eventId);
INSERT INTO CUPTI_ACTIVITY_KIND_CUDA_EVENT VALUES (7, 2, 83886080, 44), (8, 9, 83886080, 44);
CREATE TABLE CUPTI_ACTIVITY_KIND_SYNCHRONIZATION (streamId, correlationId, globalPid, syncType,
    eventId);
INSERT INTO CUPTI_ACTIVITY_KIND_SYNCHRONIZATION VALUES (8, 3, 83886080, 2, 44),
    (8, 5, 83886080, 3, 4294967295);
CREATE TABLE NVTX_EVENTS (start, end, eventType, text, globalTid, textId);
INSERT INTO NVTX_EVENTS VALUES (0, 62000, 59, 'step 4', 83886085, NULL),
    (500, 2500, 59, 'aten::solve, seq = 3, op_id = 17', 83886085, NULL),
    (600, NULL, 34, 'a mark', 83886085, NULL);
CREATE TABLE MPI_RANKS (globalTid, rank);
INSERT INTO MPI_RANKS VALUES (83886085, 1), (100663302, 0);
CREATE TABLE MPI_P2P_EVENTS (start, end, globalTid, textId, commHandle, tag, remoteRank, size,
    requestHandle);
INSERT INTO MPI_P2P_EVENTS VALUES (63000, 64000, 83886085, 7, 11, 5, 0, 90000, NULL),
    (0, 1000, 100663302, 8, 22, 5, 1, 90000, 77);
CREATE TABLE MPI_START_WAIT_EVENTS (start, end, globalTid, textId, requestHandle);
INSERT INTO MPI_START_WAIT_EVENTS VALUES (3000, 65000, 100663302, 9, 77);
CREATE TABLE MPI_COLLECTIVES_EVENTS (start, end, globalTid, textId, commHandle, size, recvSize);
INSERT INTO MPI_COLLECTIVES_EVENTS VALUES (64000, 70000, 83886085, 10, 11, 8, 8),
    (69000, 70000, 100663302, 10, 22, 8, 8);
