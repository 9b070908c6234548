package dev.berth.web.api;

import io.quarkus.vertx.http.runtime.CurrentVertxRequest;
import io.vertx.ext.web.RoutingContext;
import jakarta.annotation.Priority;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InvocationContext;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;

/** Checks each call, and lets few run at once, so that no caller can hold up the verbs. */
@ApiResource
@Interceptor
@Priority(Interceptor.Priority.APPLICATION)
public class ApiCalls {
  private static final int MOST_REQUESTS = 64;
  private static final int MOST_AT_WORK = 4;

  // Each resource has an interceptor of its own.
  private static final Semaphore ADMITTED = new Semaphore(MOST_REQUESTS);
  private static final Semaphore AT_WORK = new Semaphore(MOST_AT_WORK, true);

  private static final Semaphore OUT_OF_TURN = new Semaphore(MOST_REQUESTS / 2);

  private final CurrentVertxRequest request;

  ApiCalls(CurrentVertxRequest request) {
    this.request = request;
  }

  @AroundInvoke
  Object admit(InvocationContext call) throws Exception {
    RoutingContext context = request.getCurrent();
    if (Viewer.of(context).isEmpty()) {
      throw new ApiError(401, "The caller is not known");
    }
    Parameters.check(context.queryParams(), call.getMethod());
    if (!ADMITTED.tryAcquire()) {
      throw new ApiError(429, "Berth is answering " + MOST_REQUESTS + " requests already");
    }
    AT_WORK.acquireUninterruptibly();
    try {
      Object answer = call.proceed();
      Api.encodeEarly(answer, context);
      return answer;
    } finally {
      AT_WORK.release();
      ADMITTED.release();
    }
  }

  /** Lets other calls work while this one waits. If too many wait already, it goes without. */
  public static <T> T awaitOutOfTurn(CompletableFuture<T> result, T otherwise) {
    if (result.isDone() || !OUT_OF_TURN.tryAcquire()) {
      return result.getNow(otherwise);
    }
    AT_WORK.release();
    try {
      return result.join();
    } finally {
      OUT_OF_TURN.release();
      AT_WORK.acquireUninterruptibly();
    }
  }
}
