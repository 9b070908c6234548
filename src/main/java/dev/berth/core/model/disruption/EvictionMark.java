package dev.berth.core.model.disruption;

import java.time.Instant;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The notice that a victim carries in its status, from which a new leader takes up the eviction.
 *
 * @param asker who the room is for, as one line of text
 * @param deadline when the victim may be evicted, in whole seconds
 */
public record EvictionMark(String asker, Instant deadline) {
  private static final Pattern ASKER_UID = Pattern.compile(", asker (.+)\\)$");
  private static final Pattern DESTINATION = Pattern.compile("\\(rule \\w+ to node (\\S+), asker ");

  /** The victim's owner reads this, so only a UID says which pod asks. */
  public static String describeAsker(String queue, String rule, String podUid) {
    return "queue %s (rule %s, asker %s)".formatted(queue, rule, podUid);
  }

  /** The rule of a pod that is moved, as {@link #describeAsker} takes it. */
  public static String describeMove(String rule, String node) {
    return rule + " to node " + node;
  }

  /** The node that has room for its replacement. Null unless the pod is moved. */
  public @Nullable String destination() {
    Matcher node = DESTINATION.matcher(asker);
    return node.find() ? node.group(1) : null;
  }

  /** The UID of one of the asker's pods. Null if the mark gives none. */
  public @Nullable String askerUid() {
    Matcher uid = ASKER_UID.matcher(asker);
    return uid.find() ? uid.group(1) : null;
  }
}
