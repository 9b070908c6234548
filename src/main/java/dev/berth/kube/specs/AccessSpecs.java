package dev.berth.kube.specs;

import static java.util.Objects.requireNonNullElse;

import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.policy.Mappings;
import dev.berth.core.model.policy.Submitters;
import dev.berth.core.queue.spec.NamespaceQueues;
import dev.berth.kube.resources.MappingSettings;
import dev.berth.kube.resources.NamespaceQueueSettings;
import dev.berth.kube.resources.SubmitterSettings;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads who may use a queue, and the policy's mappings. */
public final class AccessSpecs {
  private AccessSpecs() {}

  public static Submitters submitters(@Nullable SubmitterSettings spec) {
    if (spec == null) {
      return Submitters.NOBODY;
    }
    Set<String> accounts = new LinkedHashSet<>(Specs.distinct(spec.serviceAccounts(), List.of()));
    accounts.forEach(account -> serviceAccount("submitters.serviceAccounts", account));
    return new Submitters(
        new LinkedHashSet<>(Specs.distinct(spec.namespaces(), List.of())),
        spec.namespaceSelector() == null
            ? null
            : NamespaceSelectors.read("submitters.namespaceSelector", spec.namespaceSelector()),
        accounts);
  }

  static @Nullable NamespaceQueues namespaceQueues(@Nullable NamespaceQueueSettings spec) {
    if (spec == null) {
      return null;
    }
    if (spec.namespaceSelector() == null) {
      throw new IllegalArgumentException(
          "namespaceQueues needs a namespaceSelector; {} selects every namespace");
    }
    NamespaceQueueSettings.Template template =
        requireNonNullElse(spec.template(), new NamespaceQueueSettings.Template(null, null, null));
    return new NamespaceQueues(
        NamespaceSelectors.read("namespaceQueues.namespaceSelector", spec.namespaceSelector()),
        Amounts.parse("namespaceQueues.template.guarantee", template.guarantee()),
        Amounts.parse("namespaceQueues.template.max", template.max()),
        template.maxPriority());
  }

  static Mappings mappings(@Nullable MappingSettings spec) {
    if (spec == null) {
      return Mappings.NONE;
    }
    List<MappingSettings.Rule> written = requireNonNullElse(spec.rules(), List.of());
    if (written.size() > MappingSettings.MOST_RULES) {
      throw new IllegalArgumentException(
          "mappings has %d rules, and may have %d"
              .formatted(written.size(), MappingSettings.MOST_RULES));
    }
    List<Mappings.Rule> rules = new ArrayList<>();
    written.forEach(rule -> rules.add(rule("mappings.rules[" + rules.size() + "]", rule)));
    return new Mappings(
        List.copyOf(rules),
        spec.defaultQueue() == null
            ? null
            : queueName("mappings.defaultQueue", spec.defaultQueue()),
        Boolean.TRUE.equals(spec.override()),
        aliases(requireNonNullElse(spec.aliases(), List.of())));
  }

  private static Map<Mappings.Alias, String> aliases(List<MappingSettings.Alias> written) {
    if (written.size() > MappingSettings.MOST_ALIASES) {
      throw new IllegalArgumentException(
          "mappings has %d aliases, and may have %d"
              .formatted(written.size(), MappingSettings.MOST_ALIASES));
    }
    Map<Mappings.Alias, String> aliases = new LinkedHashMap<>();
    for (MappingSettings.Alias alias : written) {
      String field = "mappings.aliases[" + aliases.size() + "]";
      if (alias == null) {
        throw new IllegalArgumentException(field + " is empty");
      }
      String name = checked(field + ".name", alias.name(), ".+", "a name");
      String namespace =
          alias.namespace() == null
              ? null
              : checked(
                  field + ".namespace",
                  alias.namespace(),
                  SubmitterSettings.NAMESPACE,
                  "a namespace's name");
      if (aliases.put(
              new Mappings.Alias(namespace, name), queueName(field + ".queue", alias.queue()))
          != null) {
        throw new IllegalArgumentException(field + " gives " + name + " a second meaning");
      }
    }
    return aliases;
  }

  private static Mappings.Rule rule(String field, MappingSettings.@Nullable Rule rule) {
    if (rule == null
        || Stream.of(rule.namespace(), rule.namespaceSelector(), rule.serviceAccount())
                .filter(Objects::nonNull)
                .count()
            != 1) {
      throw new IllegalArgumentException(
          field + " must have exactly one of namespace, namespaceSelector and serviceAccount");
    }
    Submitters who;
    if (rule.namespaceSelector() != null) {
      who =
          Submitters.selecting(
              NamespaceSelectors.read(field + ".namespaceSelector", rule.namespaceSelector()));
    } else if (rule.serviceAccount() != null) {
      who =
          Submitters.ofServiceAccount(
              serviceAccount(field + ".serviceAccount", rule.serviceAccount()));
    } else {
      who =
          Submitters.ofNamespaces(
              List.of(
                  checked(
                      field + ".namespace",
                      rule.namespace(),
                      SubmitterSettings.NAMESPACE,
                      "a namespace's name")));
    }
    return new Mappings.Rule(who, queueName(field + ".queue", rule.queue()));
  }

  static MappingSettings spelledOut(Mappings mappings) {
    return new MappingSettings(
        mappings.rules().stream().map(AccessSpecs::spelledOut).toList(),
        mappings.defaultQueue(),
        mappings.override(),
        mappings.aliases().entrySet().stream()
            .map(
                it ->
                    new MappingSettings.Alias(
                        it.getKey().namespace(), it.getKey().name(), it.getValue()))
            .toList());
  }

  private static MappingSettings.Rule spelledOut(Mappings.Rule rule) {
    LabelSelector selector = rule.who().namespaceSelector();
    return new MappingSettings.Rule(
        rule.who().namespaces().stream().findFirst().orElse(null),
        selector == null ? null : NamespaceSelectors.spelledOut(selector),
        rule.who().serviceAccounts().stream().findFirst().orElse(null),
        rule.queue());
  }

  private static String serviceAccount(String field, String text) {
    return checked(
        field, text, SubmitterSettings.SERVICE_ACCOUNT, "a service account as namespace/name");
  }

  private static String queueName(String field, @Nullable String text) {
    return checked(field, text, MappingSettings.QUEUE_NAME, "a queue's name");
  }

  static String checked(String field, @Nullable String text, String pattern, String wanted) {
    if (text == null || !text.matches(pattern)) {
      throw new IllegalArgumentException(
          "%s has %s in place of %s"
              .formatted(field, text == null ? "nothing" : "\"" + text + "\"", wanted));
    }
    return text;
  }
}
