export { createMasterKeyFile } from "./key-file.ts";
export { VaultError } from "./master-key.ts";
export { openSealer, openVault, type Sealer, type Vault } from "./vault.ts";
