package dev.berth.core.decision;

import dev.berth.core.model.PodRef;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How one pod stands now, and why. Its texts name nothing of another namespace.
 *
 * @param cause one line of at most {@link #LONGEST_CAUSE} characters
 * @param summary one sentence, with the detail
 * @param remedy what may change the outcome, which nothing has checked; empty if nothing needs to
 * @param node where it runs, ran or has its hold
 * @param counterpart its asker, if it is or was a victim
 * @param waitingPod the pod, if it waits
 * @param decisions the latest about pods of its name, newest first
 */
public record Why(
    String namespace,
    String name,
    State state,
    @Nullable Reason reason,
    String cause,
    String summary,
    String remedy,
    @Nullable String node,
    @Nullable Party counterpart,
    @Nullable PodRef waitingPod,
    @Nullable Step tree,
    List<Decision> decisions) {

  public static final int LONGEST_CAUSE = Text.ONE_LINE;

  public Why {
    cause = oneLine(cause);
  }

  public static String oneLine(String text) {
    return Text.clip(text.replaceAll("\\s*\\R\\s*", " "), LONGEST_CAUSE);
  }

  /** Where a pod is in its life. */
  public enum State {
    WAITING("Waiting"),
    /** Its room is free and held, and kube-scheduler has yet to bind it. */
    STARTING("Starting"),
    RUNNING("Running"),
    /** It still runs, and has been chosen as a victim. */
    MARKED("Marked"),
    /** Berth evicted it. It may be gone by now. */
    EVICTED("Evicted"),
    /** It has finished or is being deleted, and Berth did not evict it. */
    ENDED("Ended"),
    /** Only decisions about it are left. */
    GONE("Gone"),
    UNMANAGED("Unmanaged"),
    UNKNOWN("Unknown");

    private final String publicName;

    State(String publicName) {
      this.publicName = publicName;
    }

    public String publicName() {
      return publicName;
    }
  }
}
