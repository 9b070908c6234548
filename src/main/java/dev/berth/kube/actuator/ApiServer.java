package dev.berth.kube.actuator;

import dev.berth.metrics.Metrics.Write;

/** Sends one write and waits for its answer. It never repeats one: its callers know when to. */
@FunctionalInterface
public interface ApiServer {
  Answer send(Request request);

  /** A write. {@code body} is sent as JSON. */
  record Request(Write kind, String path, String method, String contentType, Object body) {
    public static final String CREATE = "application/json";
    public static final String STRATEGIC_PATCH = "application/strategic-merge-patch+json";
    public static final String MERGE_PATCH = "application/merge-patch+json";
    public static final String JSON_PATCH = "application/json-patch+json";
    public static final String APPLY = "application/apply-patch+yaml";

    /** A PATCH if the content type is that of a patch, and otherwise a POST. */
    public Request(Write kind, String path, String contentType, Object body) {
      this(kind, path, contentType.equals(CREATE) ? "POST" : "PATCH", contentType, body);
    }
  }

  /** The HTTP status, or one of the two codes below, and for a failure its cause. */
  record Answer(int code, String message) {
    /** The request may or may not have arrived. */
    public static final int NO_ANSWER = 0;

    /** This process may not act. */
    public static final int NOT_SENT = -1;

    public boolean succeeded() {
      return code >= 200 && code < 300;
    }

    /** Whether the object was deleted, and perhaps replaced by another of its name. */
    public boolean objectIsGone() {
      return code == 404
          || (code == 409 && message.contains("UID"))
          || (code == 422 && message.contains("metadata.uid"));
    }
  }
}
