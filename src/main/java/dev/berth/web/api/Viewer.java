package dev.berth.web.api;

import io.vertx.ext.web.RoutingContext;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What one caller may see. It is asked on a worker thread, so it may block. */
public interface Viewer {
  /** Stands for a name that the caller may not see. */
  String HIDDEN = "(hidden)";

  /** Whoever reaches the loopback listener. */
  Viewer OPERATOR =
      new Viewer() {
        @Override
        public boolean seesAll() {
          return true;
        }

        @Override
        public boolean maySee(String namespace) {
          return true;
        }
      };

  /** Whether it may list the pods of every namespace. */
  boolean seesAll();

  /** Whether it may list this namespace's pods. Throws an {@link ApiError} if it cannot tell. */
  boolean maySee(String namespace);

  /** Refuses with 403 if a namespace is named that it may not see. */
  default void require(@Nullable String namespace) {
    if (namespace != null && !maySee(namespace)) {
      throw new ApiError(403, "You may not list pods in namespace " + namespace);
    }
  }

  /** A listener calls this ahead of the API, which refuses a request that has no viewer. */
  default void attachTo(RoutingContext context) {
    context.put(Viewer.class.getName(), this);
  }

  static Optional<Viewer> of(RoutingContext context) {
    return Optional.ofNullable(context.get(Viewer.class.getName()));
  }
}
