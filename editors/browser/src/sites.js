// A site is on exactly while the browser grants the extension access to it. Nothing else is stored.

/** Null for a page that is not a site. Firefox's patterns cannot name a port. @param {string | undefined} url */
export function patternOf(url) {
  const { protocol, hostname } = URL.parse(url ?? "") ?? {};
  return protocol === "https:" || protocol === "http:" ? `${protocol}//${hostname}/*` : null;
}

/** @param {string | undefined} url */
export async function isOn(url) {
  const pattern = patternOf(url);
  return !!pattern && chrome.permissions.contains({ origins: [pattern] });
}

/** Make pages, those that are open too, follow the permissions. */
export async function followPermissions() {
  const { origins: matches = [] } = await chrome.permissions.getAll();
  const gone = () => {}; // A tab may close meanwhile, or have no script to tell.
  for (const { id } of await chrome.tabs.query({})) if (id) chrome.tabs.sendMessage(id, "look again").catch(gone);
  await chrome.scripting.unregisterContentScripts();
  if (!matches.length) return;
  const files = ["content.js"];
  await chrome.scripting.registerContentScripts([
    { id: "content", js: files, matches, allFrames: true, matchOriginAsFallback: true },
  ]);
  for (const { id: tabId } of await chrome.tabs.query({ url: matches })) {
    if (tabId) chrome.scripting.executeScript({ target: { tabId, allFrames: true }, files }).catch(gone);
  }
}
