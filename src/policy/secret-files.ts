import ignore, { type Ignore } from "ignore";

/** In the form of a `.gitignore`, whatever the letter case, and at any depth. */
const BUILT_IN = `
  .env* *.env .dev.vars !.env/ !.environment.[jt]s
  !.env*.example !.env*.sample !.env*.template !.env*.dist !.env*.schema !.env*.d.ts
  !.env[-_]example !.env[-_]sample !.env[-_]template !.env.example.* !example.env !sample.env

  .ssh .gnupg id_rsa* id_dsa* id_ecdsa* id_ed25519* ssh_host_*_key !id_*.pub
  *.pem *.key *.p8 *.p12 *.pfx *.ppk *.jks *.keystore

  .git-credentials .config/git/credentials .config/gh .config/hub .config/glab-cli
  .netrc _netrc .pgpass .my.cnf .vault-token .config/sops/age

  .aws .azure .config/gcloud application_default_credentials.json .boto .s3cfg .oci
  .databrickscfg .config/netlify com.vercel.cli/auth.json .cache/huggingface/token
  .config/doctl .fly/config.yml .config/rclone .wrangler/config .pulumi/credentials.json
  .terraformrc credentials.tfrc.json *.tfstate *.tfstate.backup
  credentials.json service[-_]account*.json client_secret*.json

  .kube kubeconfig kubeconfig.y*ml *.kubeconfig .config/helm
  .docker/config.json .dockercfg containers/auth.json
  run/secrets etc/kubernetes/*.conf k3s/k3s.yaml

  .npmrc .yarnrc .yarnrc.yml .bunfig.toml pnpm/rc .pypirc pip.conf pip.ini pypoetry/auth.toml
  uv/credentials .cargo/credentials* .gem/credentials gem/credentials .bundle/config
  .m2/settings*.xml .gradle/gradle.properties .nuget/NuGet/NuGet.Config .config/NuGet
  composer/auth.json .composer/auth.json .sbt/.credentials .ivy2/.credentials .hex/hex.config

  .askfirst .local/state/askfirst .claude/.credentials.json .claude.json .codex/auth.json
  /proc/**/environ /etc/shadow
`;

/** What a package manager installed is public, and full of certificates and test keys. */
export const PUBLIC_FOLDERS: readonly string[] = ["node_modules", "site-packages"];

export type SecretFiles = (realPath: string) => boolean;

/** `own` are a policy's `secretFiles`, which come after the built-in ones and so overrule them. */
export function secretFiles(own: readonly string[]): SecretFiles {
  const patterns = [...BUILT_IN.trim().split(/\s+/), ...own].map((pattern) =>
    pattern.replace(/^(!?)(?!!|\/|\*\*\/)(?=.*\/.)/, "$1**/"),
  );
  // The matcher remembers every path that it is shown, so it is replaced before that adds up.
  let matcher: Ignore | undefined;
  let shown = 0;
  return (realPath) => {
    const names = realPath.split(/[\\/]/).filter((name) => !/^\.{0,2}$/.test(name));
    if (names.length === 0 || names.some((name) => PUBLIC_FOLDERS.includes(name))) return false;
    if (!matcher || ++shown % 50_000 === 0) matcher = ignore().add(patterns);
    return matcher.ignores(names.join("/"));
  };
}
