package dev.berth.importer.storm;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.berth.core.model.Resources;
import dev.berth.importer.Acl;
import dev.berth.importer.Figures;
import dev.berth.importer.Identities;
import dev.berth.importer.Identities.Namespace;
import dev.berth.importer.Import;
import dev.berth.importer.Names;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Imports {@code user-resource-pools.yaml} and {@code storm.yaml}: a leaf for each user's pool. */
public final class StormImporter {
  private static final String POOLS = "resource.aware.scheduler.user.pools";

  private final Import result = new Import();
  private final Names names = new Names();
  private final Map<String, ObjectNode> queueOfUser = new HashMap<>();
  private final StormSettings settings;
  private final Identities identities;

  private StormImporter(List<Path> files, Identities identities) {
    this.settings = new StormSettings(files, result);
    this.identities = identities;
  }

  /** Where files have the same key, the later wins. */
  public static Import read(List<Path> files, Identities identities) {
    return new StormImporter(files, identities).convert();
  }

  private Import convert() {
    Optional<StormSetting> pools = settings.use(POOLS);
    pools.ifPresent(all -> all.entries("users with their pools").forEach(this::writeQueue));
    ObjectNode policy = StormPolicy.read(settings, result);
    if (queueOfUser.isEmpty() && policy.isEmpty()) {
      throw settings.nothingToImport("there is no pool under " + POOLS + ", and no strategy");
    }
    assignNamespaces(submitters());
    if (!policy.isEmpty()) {
      result.addPolicy(policy);
    }
    settings.reportUnused();
    return result;
  }

  private void writeQueue(String user, StormSetting pool) {
    String name = names.claim(Names.legal(user).equals(Names.DEFAULT) ? "user-" + user : user);
    if (!name.equals(user)) {
      result.note("The queue of user %s is called %s".formatted(user, name));
    }
    ObjectNode spec = result.addQueue(name, user);
    queueOfUser.put(user, spec);
    // Left out, cpu or memory would come with the rest. In Storm they are zero.
    ObjectNode guarantee =
        spec.putObject("guarantee").put(Resources.CPU, "0").put(Resources.MEMORY, "0");
    pool.entries("resources such as cpu: 1000")
        .forEach((resource, amount) -> writeAmount(guarantee, resource, amount));
    if (!identities.knowsUser(user)) {
      result.leaveOut("who may use the pool of " + user, Identities.UNKNOWN);
    }
  }

  private void writeAmount(ObjectNode guarantee, String name, StormSetting setting) {
    BigDecimal amount = setting.number();
    if (name.equals(Resources.CPU)) {
      guarantee.put(name, Figures.quantity(name, amount.movePointLeft(2)));
    } else if (name.equals(Resources.MEMORY)) {
      guarantee.put(name, Figures.quantity(name, amount));
    } else {
      Optional<String> resource = Names.extendedResource(name);
      resource.ifPresent(known -> guarantee.put(known, Figures.quantity(known, amount)));
      if (resource.isEmpty()) {
        result.leaveOut(setting.name(), Names.NO_SUCH_RESOURCE);
      } else if (amount.stripTrailingZeros().scale() > 0) {
        result.note(setting.name() + " is rounded down, since pods request whole devices");
      }
    }
  }

  /** Storm admits everyone until users or groups are listed, and then its administrators too. */
  private Acl submitters() {
    Acl listed = new Acl(false, members("nimbus.users"), members("nimbus.groups"));
    if (listed.equals(Acl.NOBODY)) {
      return Acl.EVERYONE;
    }
    Acl all = listed.or(new Acl(false, members("nimbus.admins"), members("nimbus.admins.groups")));
    identities.reportUnknown("who may submit", all, result);
    return all;
  }

  private Set<String> members(String key) {
    Set<String> members = new TreeSet<>();
    settings.use(key).ifPresent(list -> list.list().forEach(m -> members.add(asText(m))));
    return members;
  }

  private static String asText(JsonNode member) {
    return member.asText().strip();
  }

  private void assignNamespaces(Acl submitters) {
    Set<String> withoutPool = new TreeSet<>();
    for (Namespace namespace : identities.namespaces()) {
      List<String> owners = namespace.users().stream().filter(queueOfUser::containsKey).toList();
      boolean admitted = namespace.isAdmittedBy(submitters);
      ObjectNode queue = owners.isEmpty() ? null : queueOfUser.get(owners.get(0));
      if (admitted && queue != null && namespace.users().size() == 1) {
        queue.withArrayProperty("namespaces").add(namespace.name());
        continue;
      }
      for (String owner : owners) {
        result.leaveOut(
            "the pool of %s, for namespace %s".formatted(owner, namespace.name()),
            admitted
                ? "Other users share the namespace, and would gain the guarantee"
                : "nimbus.users and nimbus.groups do not admit all of the namespace");
      }
      if (admitted) {
        withoutPool.add(namespace.name());
      }
    }
    if (!submitters.everyone()) {
      result.addStoppedQueue(Names.DEFAULT);
      result.note("Storm admitted only listed users, so the queue default is stopped");
      if (!withoutPool.isEmpty()) {
        ObjectNode spec = result.addQueue(names.claim("no-pool"), "nimbus.users");
        withoutPool.forEach(spec.putArray("namespaces")::add);
      }
    }
  }
}
