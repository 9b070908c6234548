package dev.berth.kube.config;

import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.function.Function;

/** An object, and how to word the status that it should have. */
record WantedStatus(
    Class<? extends HasMetadata> type,
    Declared<?, ?> declared,
    Function<Statuses, Object> wording) {}
