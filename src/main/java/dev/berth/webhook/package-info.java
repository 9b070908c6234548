/** The admission webhook, which sends new pods to Berth and puts them behind its gate. */
@NullMarked
package dev.berth.webhook;

import org.jspecify.annotations.NullMarked;
