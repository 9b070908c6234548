package dev.berth.cli.query;

import dev.berth.cli.client.Json;
import dev.berth.cli.client.KubeApi;
import dev.berth.cli.client.Refused;
import dev.berth.cli.client.Route;
import dev.berth.core.lookup.Candidate;
import dev.berth.core.lookup.Found;
import dev.berth.core.lookup.Resolution;
import dev.berth.core.lookup.Subject;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.workload.Recognition;
import dev.berth.core.model.workload.WorkloadKey;
import dev.berth.kube.translate.PodTranslator;
import io.fabric8.kubernetes.api.model.Pod;
import java.net.HttpURLConnection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Looks for a typed name among the API server's pods, for a user who cannot reach Berth. */
final class ListedPods implements Resolution.Source {
  private final KubeApi api;
  private final PodTranslator translator = new PodTranslator(List.of(), List.of());
  private final Map<String, List<Candidate>> listed = new HashMap<>();
  private final Map<String, Refused> forbidden = new HashMap<>();

  ListedPods(KubeApi api) {
    this.api = api;
  }

  @Override
  public boolean maySee(String namespace) {
    try {
      podsIn(namespace);
      return true;
    } catch (Refused refused) {
      if (refused.status() != HttpURLConnection.HTTP_FORBIDDEN) {
        throw refused;
      }
      forbidden.put(namespace, refused);
      return false;
    }
  }

  @Override
  public void require(String namespace) {
    Refused refused = forbidden.get(namespace);
    if (refused != null) {
      throw refused;
    }
  }

  @Override
  public Optional<Found> find(Subject subject) {
    if (subject.mayBeAPod()
        && !WhyCommand.isUnknown(
            PodEvents.read(api, subject.namespace(), subject.name()).answer())) {
      return Optional.of(Found.pod(subject.namespace(), subject.name()));
    }
    return subject.mayBeAWorkload()
        ? Candidate.workloadAmong(podsIn(subject.namespace()), subject)
        : Optional.empty();
  }

  @Override
  public List<WorkloadKey> namesIn(String namespace) {
    return Candidate.namesAmong(podsIn(namespace).stream());
  }

  @Override
  public Optional<Found> findElsewhere(Subject subject) {
    return Optional.empty();
  }

  private List<Candidate> podsIn(String namespace) {
    return listed.computeIfAbsent(
        namespace,
        name ->
            Json.items(api.get(Route.to("api", "v1", "namespaces", name, "pods")), Pod.class)
                .stream()
                .map(translator::translate)
                .map(ListedPods::candidate)
                .toList());
  }

  /** The policy's own frameworks cannot be known from here. */
  private static Candidate candidate(PodInfo pod) {
    return new Candidate(
        pod,
        new Recognition(pod, List.of(), object -> null).read(List.of()),
        pod.status().node() != null || pod.status().nominatedNode() != null);
  }
}
