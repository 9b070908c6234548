package dev.berth.kube.actuator;

import dev.berth.kube.actuator.ApiServer.Answer;
import dev.berth.kube.actuator.ApiServer.Request;
import dev.berth.metrics.Metrics.Write;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Moves the Volcano PodGroups of Kubeflow's training operator out of the phase Pending, since it
 * creates no pod until then. Berth ranks pods, so it lets every group by. Only for a Berth that
 * stands in for Volcano.
 */
public final class PodGroupPhases {
  /** The name that Berth must answer to. */
  public static final String SCHEDULER = "volcano";

  private static final Logger LOG = Logger.getLogger(PodGroupPhases.class);
  private static final String TRAINING_OPERATOR = "kubeflow.org/v1";
  private static final Duration RETRY = Duration.ofSeconds(30);

  /** In one round, so that no tenant's burst holds up another's job. */
  private static final int MOST_OF_A_NAMESPACE = 16;

  private final ApiServer api;
  private final InstantSource clock;
  private final Set<String> excludedNamespaces;
  // Guarded by this.
  private final Map<Group, Instant> dueAt = new LinkedHashMap<>();

  /** One version of a PodGroup, and whether an operator waits for its phase. */
  public record Group(String namespace, String name, String uid, String version, boolean waits) {}

  public PodGroupPhases(ApiServer api, InstantSource clock, Set<String> excludedNamespaces) {
    this.api = api;
    this.clock = clock;
    this.excludedNamespaces = excludedNamespaces;
  }

  public Group read(GenericKubernetesResource group) {
    ObjectMeta metadata = group.getMetadata();
    Object phase = group.get("status", "phase");
    boolean waits =
        (phase == null || phase.equals("") || phase.equals("Pending"))
            && !excludedNamespaces.contains(metadata.getNamespace())
            && metadata.getOwnerReferences().stream()
                .anyMatch(owner -> TRAINING_OPERATOR.equals(owner.getApiVersion()));
    return new Group(
        metadata.getNamespace(),
        metadata.getName(),
        metadata.getUid(),
        metadata.getResourceVersion(),
        waits);
  }

  /** Takes a change from the watch, of what {@link #read} gave. */
  public synchronized void changed(@Nullable Group before, @Nullable Group after) {
    dueAt.remove(before);
    if (after != null && after.waits()) {
      dueAt.put(after, Instant.MIN);
    }
  }

  /** One round of writes. Each is repeated until the watch shows another version. */
  public void write() {
    for (Group group : takeDue()) {
      Answer answer = api.send(inqueue(group));
      if (!answer.succeeded()
          && !answer.objectIsGone()
          && answer.code() != HttpURLConnection.HTTP_CONFLICT
          && answer.code() != Answer.NOT_SENT) {
        LOG.warnf(
            "Could not set the phase of PodGroup %s/%s, so its job has no pods: %s",
            group.namespace(), group.name(), answer.message());
      }
    }
  }

  private synchronized List<Group> takeDue() {
    Instant now = clock.instant();
    Map<String, Integer> taken = new HashMap<>();
    List<Group> due = new ArrayList<>();
    for (Map.Entry<Group, Instant> entry : dueAt.entrySet()) {
      if (!entry.getValue().isAfter(now)
          && taken.merge(entry.getKey().namespace(), 1, Integer::sum) <= MOST_OF_A_NAMESPACE) {
        due.add(entry.getKey());
        entry.setValue(now.plus(RETRY));
      }
    }
    return due;
  }

  /** The kind has no status subresource. The version keeps a later phase from being undone. */
  private static Request inqueue(Group group) {
    return new Request(
        Write.STATUS,
        "apis/scheduling.volcano.sh/v1beta1/namespaces/%s/podgroups/%s"
            .formatted(group.namespace(), group.name()),
        Request.MERGE_PATCH,
        Map.of(
            "metadata", Map.of("uid", group.uid(), "resourceVersion", group.version()),
            "status", Map.of("phase", "Inqueue")));
  }
}
