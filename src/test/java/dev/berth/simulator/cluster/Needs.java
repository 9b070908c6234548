package dev.berth.simulator.cluster;

import dev.berth.core.model.Constraints;
import dev.berth.core.model.Mounts;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.devices.ClaimSpec;
import dev.berth.core.model.devices.DeviceFact;
import dev.berth.core.model.devices.ResourceClaim;
import dev.berth.core.model.storage.ClaimInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What a workload's pods ask of other pods, and their volumes and devices. */
public final class Needs {
  private final String namespace;
  private final String workload;
  private final List<Constraints.HostPort> ports = new ArrayList<>();
  private final List<Constraints.PeerTerm> affinity = new ArrayList<>();
  private final List<Constraints.PeerTerm> antiAffinity = new ArrayList<>();
  private final List<Constraints.Spread> spread = new ArrayList<>();
  private final List<Volume> volumes = new ArrayList<>();
  private final List<Constraints.DeviceClaim> deviceClaims = new ArrayList<>();
  private final List<DeviceFact> objects = new ArrayList<>();
  private final List<String> words = new ArrayList<>();

  Needs(String namespace, String workload) {
    this.namespace = namespace;
    this.workload = workload;
  }

  public void hostPort(int port) {
    ports.add(new Constraints.HostPort(Constraints.HostPort.ANY_ADDRESS, "TCP", port));
    words.add("port " + port);
  }

  public void near(Constraints.PeerTerm term) {
    affinity.add(term);
    words.add("near " + term + " in " + term.pods().namespaces());
  }

  public void awayFrom(Constraints.PeerTerm term) {
    antiAffinity.add(term);
    words.add("away from " + term + " in " + term.pods().namespaces());
  }

  public void spread(Constraints.Spread rule) {
    spread.add(rule);
    words.add(
        "spread {%s} over %s by %d, in %d at least"
            .formatted(
                rule.pods().labels(), rule.topologyKey(), rule.maxSkew(), rule.minDomains()));
  }

  public void volume(Volume volume) {
    volumes.add(volume);
    words.add("volume " + volume);
  }

  /** Each pod gets a claim of its own. Null stands for a template that does not exist. */
  public void devices(@Nullable ClaimSpec spec) {
    String name = workload + "-gpus" + deviceClaims.size();
    deviceClaims.add(new Constraints.DeviceClaim(name, name, true));
    if (spec != null) {
      objects.add(new DeviceFact.Template(namespace, name, spec));
    }
    words.add("devices " + (spec == null ? "from no template" : Gpus.describe(spec)));
  }

  /** All pods name this claim, which is created unless it exists. */
  public void sharedDevices(String claim, ClaimSpec spec) {
    deviceClaims.add(new Constraints.DeviceClaim("shared", claim, false));
    objects.add(ResourceClaim.of(new ResourceClaim.Id(namespace, claim), spec, null));
    words.add("claim " + claim + " for " + Gpus.describe(spec));
  }

  /** Creates what the pod at that index names, and what does not exist yet. */
  void provide(int index, ApiServer api) {
    for (Volume volume : volumes) {
      ClaimInfo claim = volume.newClaim(namespace, index);
      if (volume.state() != Volume.State.MISSING && api.facts().claim(claim.id()) == null) {
        api.putClaim(claim);
      }
    }
    for (DeviceFact object : objects) {
      if (object instanceof ResourceClaim claim
          ? api.facts().resourceClaim(claim.id()) == null
          : api.facts().template(namespace, object.name()) == null) {
        api.putDevices(object);
      }
    }
  }

  PodInfo addedTo(PodInfo pod, int index) {
    Constraints plain = pod.spec().constraints();
    return words.isEmpty()
        ? pod
        : pod.withSpec(
            pod.spec()
                .with(
                    new Constraints(
                        plain.nodeSelectors(),
                        plain.tolerations(),
                        List.copyOf(ports),
                        volumes.stream().map(volume -> volume.claimName(index)).toList(),
                        List.copyOf(affinity),
                        List.copyOf(antiAffinity),
                        List.copyOf(spread),
                        List.of(),
                        0,
                        Mounts.NONE,
                        List.copyOf(deviceClaims))));
  }

  @Override
  public String toString() {
    return words.stream().map(word -> "; " + word).collect(Collectors.joining());
  }
}
