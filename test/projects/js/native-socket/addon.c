/* `ask(ms)` resolves after it has waited that long on a socket, as a native database client does. The test builds it. */
#include <poll.h>
#include <stddef.h>
#include <sys/socket.h>
#include <unistd.h>

/* Declared here, so that no headers of Node are needed. */
int napi_get_cb_info(void *env, void *info, size_t *count, void **args, void **self, void **data);
int napi_get_value_int32(void *env, void *value, int *result);
int napi_get_global(void *env, void **result);
int napi_create_promise(void *env, void **deferred, void **promise);
int napi_resolve_deferred(void *env, void *deferred, void *value);
int napi_create_string_utf8(void *env, const char *text, size_t length, void **result);
int napi_create_async_work(void *env, void *resource, void *name, void *execute, void *complete, void *data, void **work);
int napi_queue_async_work(void *env, void *work);
int napi_create_function(void *env, const char *name, size_t length, void *callback, void *data, void **result);

static int wait_ms;

static void wait_on_socket(void *env, void *deferred) {
  int ends[2];
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
  poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, wait_ms);
  close(ends[0]);
  close(ends[1]);
}

static void answer(void *env, int status, void *deferred) {
  void *value;
  napi_get_global(env, &value);
  napi_resolve_deferred(env, deferred, value);
}

static void *ask(void *env, void *info) {
  size_t count = 1;
  void *ms, *deferred, *promise, *name, *work;
  napi_get_cb_info(env, info, &count, &ms, NULL, NULL);
  napi_get_value_int32(env, ms, &wait_ms);
  napi_create_promise(env, &deferred, &promise);
  napi_create_string_utf8(env, "ask", 3, &name);
  napi_create_async_work(env, NULL, name, wait_on_socket, answer, deferred, &work);
  napi_queue_async_work(env, work);
  return promise;
}

void *napi_register_module_v1(void *env, void *exports) {
  void *function;
  napi_create_function(env, "ask", 3, ask, NULL, &function);
  return function;
}
