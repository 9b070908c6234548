package dev.berth.kube.translate;

import static java.util.Objects.requireNonNullElse;

import dev.berth.core.model.Keys;
import dev.berth.core.model.disruption.EvictionMark;
import io.fabric8.kubernetes.api.model.PodCondition;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The pod condition that carries an {@link EvictionMark}, for people and for the next leader. */
public final class EvictionNotice {
  public static final String TYPE = Keys.PREFIX + "EvictionNotice";

  // A new leader reads what an older version wrote, so this wording must stay.
  private static final String MESSAGE = "Berth will evict this pod at %s for %s";
  private static final Pattern PARTS =
      Pattern.compile(MESSAGE.formatted("(\\S+)", "(.*)"), Pattern.DOTALL);

  private EvictionNotice() {}

  public static PodCondition of(EvictionMark mark, Instant now) {
    PodCondition condition = new PodCondition();
    condition.setType(TYPE);
    condition.setStatus("True");
    condition.setReason("ChosenAsVictim");
    condition.setMessage(MESSAGE.formatted(mark.deadline(), mark.asker()));
    condition.setLastTransitionTime(now.truncatedTo(ChronoUnit.SECONDS).toString());
    return condition;
  }

  /** Null if the condition is not one that Berth wrote. */
  static @Nullable EvictionMark read(PodCondition condition) {
    Matcher parts = PARTS.matcher(requireNonNullElse(condition.getMessage(), ""));
    if (!"True".equals(condition.getStatus()) || !parts.matches()) {
      return null;
    }
    try {
      return new EvictionMark(parts.group(2), Instant.parse(parts.group(1)));
    } catch (DateTimeParseException notATime) {
      return null;
    }
  }
}
