package dev.berth.core.queue.spec;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.policy.Submitters;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A Queue whose spec was refused, with as much as can be read of whose pods it is meant for.
 *
 * @param isNew whether it has no earlier spec that stays in force
 * @param template selects the namespaces that would each get a leaf
 */
public record InvalidQueue(
    String name,
    String problem,
    boolean isNew,
    @Nullable String parent,
    List<String> namespaces,
    Submitters submitters,
    @Nullable LabelSelector template) {
  public Refusal refusal() {
    return new Refusal(Reason.QUEUE_INVALID, "Queue %s: %s".formatted(name, problem));
  }
}
