export type Environment = Record<string, string>;

/** What any CLI needs to start, find its stored login, and get through a proxy. */
const basics =
  /^(PATH|HOME|USER|LOGNAME|LANG|LC_\w+|TZ|TMPDIR|XDG_\w+_(HOME|DIR)|DBUS_SESSION_BUS_ADDRESS|(HTTPS?|ALL|NO)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|(VOLTA|ASDF|MISE)_(HOME|\w*DIR|\w+_VERSION)|SYSTEMROOT|COMSPEC|PATHEXT|TEMP|TMP|USERPROFILE|(LOCAL)?APPDATA|PROGRAMDATA)$/i;

export const awsLogin = /^AWS_/;
export const googleCloudLogin = /^(GOOGLE_(APPLICATION_CREDENTIALS|CLOUD_\w+)|GCLOUD_PROJECT|CLOUDSDK_CONFIG)$/;

/** The basics, and the variables that match a pattern or name. No other secret of the user's reaches the agent. */
export function keepVariables(source: NodeJS.ProcessEnv, wanted: (RegExp | string)[]): Environment {
  const isWanted = (name: string) =>
    [basics, ...wanted].some((match) => (typeof match === "string" ? match === name : match.test(name)));
  return Object.fromEntries(
    Object.entries(source).flatMap(([name, value]) => (value && isWanted(name) ? [[name, `${value}`]] : [])),
  );
}
