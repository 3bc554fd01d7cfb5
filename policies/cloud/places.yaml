# Where the regions of AWS, Google Cloud and Azure really are. Names are in lower case, without spaces.

# Regions by ISO 3166 country.
countries:
  AE: [me-central-1, uaenorth, uaecentral]
  AT: [austriaeast]
  AU: [ap-southeast-2, ap-southeast-4, australia-southeast1, australia-southeast2,
       australiaeast, australiasoutheast, australiacentral, australiacentral2]
  BE: [europe-west1, belgiumcentral]
  BH: [me-south-1]
  BR: [sa-east-1, southamerica-east1, brazilsouth, brazilsoutheast]
  CA: [ca-central-1, ca-west-1, northamerica-northeast1, northamerica-northeast2, canadacentral, canadaeast]
  CH: [eu-central-2, europe-west6, switzerlandnorth, switzerlandwest]
  CL: [southamerica-west1, chilecentral]
  CN: [cn-north-1, cn-northwest-1, chinanorth, chinanorth2, chinanorth3, chinaeast, chinaeast2, chinaeast3]
  DE: [eu-central-1, eusc-de-east-1, europe-west3, europe-west10, germanywestcentral, germanynorth]
  DK: [denmarkeast]
  ES: [eu-south-2, europe-southwest1, spaincentral]
  FI: [europe-north1]
  FR: [eu-west-3, europe-west9, francecentral, francesouth]
  GB: [eu-west-2, europe-west2, uksouth, ukwest]
  HK: [ap-east-1, asia-east2, eastasia]
  ID: [ap-southeast-3, asia-southeast2, indonesiacentral]
  IE: [eu-west-1, northeurope]
  IL: [il-central-1, me-west1, israelcentral]
  IN: [ap-south-1, ap-south-2, asia-south1, asia-south2, centralindia, southindia, westindia, jioindiawest, jioindiacentral]
  IT: [eu-south-1, europe-west8, europe-west12, italynorth]
  JP: [ap-northeast-1, ap-northeast-3, asia-northeast1, asia-northeast2, japaneast, japanwest]
  KR: [ap-northeast-2, asia-northeast3, koreacentral, koreasouth]
  MX: [mx-central-1, northamerica-south1, mexicocentral]
  MY: [ap-southeast-5, malaysiawest]
  NL: [europe-west4, westeurope]
  "NO": [norwayeast, norwaywest]
  NZ: [ap-southeast-6, newzealandnorth]
  PL: [europe-central2, polandcentral]
  QA: [me-central1, qatarcentral]
  SA: [me-central2]
  SE: [eu-north-1, europe-north2, swedencentral, swedensouth]
  SG: [ap-southeast-1, asia-southeast1, southeastasia]
  TH: [ap-southeast-7, asia-southeast3]
  TW: [ap-east-2, asia-east1]
  US: [us-east-1, us-east-2, us-west-1, us-west-2, us-gov-east-1, us-gov-west-1,
       us-central1, us-central2, us-east1, us-east4, us-east5, us-south1, us-west1, us-west2, us-west3, us-west4,
       eastus, eastus2, centralus, northcentralus, southcentralus, westcentralus, westus, westus2, westus3,
       usgovvirginia, usgovtexas, usgovarizona]
  ZA: [af-south-1, africa-south1, southafricanorth, southafricawest]

# The jurisdictions that are not one country's code.
jurisdictions:
  EU: [AT, BE, BG, CY, CZ, DE, DK, EE, ES, FI, FR, GR, HR, HU, IE, IT, LT, LU, LV, MT, NL, PL, PT, RO, SE, SI, SK]
  EEA: [AT, BE, BG, CY, CZ, DE, DK, EE, ES, FI, FR, GR, HR, HU, IE, IT, LT, LU, LV, MT, NL, PL, PT, RO, SE, SI, SK, IS, LI, "NO"]
  UK: [GB]

# Google's multi-regions, which promise only some countries. Those named eu and us are the jurisdictions of that name.
areas:
  asia: [IN, JP, KR, SG, TH, TW]
  nam3: [US]
  nam5: [US]
  nam6: [US]
  nam7: [US]
  nam-eur-asia1: [US, BE, TW]
  nam-eur-asia3: [US, BE, NL, TW]

# Google's dual-regions and the multi-regions of Spanner and Firestore, whose regions are fixed. A witness counts, since
# writes pass through it. Where Spanner gives a name another meaning than Cloud Storage does, it stands under spanner/.
spreads:
  asia1: [asia-northeast1, asia-northeast2]
  eur3: [europe-west1, europe-west4, europe-north1]
  eur4: [europe-north1, europe-west4]
  eur5: [europe-west1, europe-west2]
  eur6: [europe-west3, europe-west4, europe-west6]
  eur7: [europe-west2, europe-west3]
  eur8: [europe-west3, europe-west6]
  nam4: [us-central1, us-east1]
  dual-region-australia1: [australia-southeast1, australia-southeast2]
  dual-region-germany1: [europe-west10, europe-west3]
  dual-region-india1: [asia-south1, asia-south2]
  dual-region-japan1: [asia-northeast1, asia-northeast2]
  spanner/asia1: [asia-northeast1, asia-northeast2, asia-northeast3]
  spanner/eur5: [europe-west1, europe-west2, europe-west4]
  spanner/eur7: [europe-west3, europe-west8, europe-west12]

# The multi-region in which Google keeps backups by default, by the first word of a region's name.
nearest: {europe: eu, us: us, northamerica: us, southamerica: us, asia: asia, australia: asia}

# Where Azure's geo-redundant storage puts the second copy. Some pairs hold in one direction only.
pairs:
  australiacentral: australiacentral2
  australiacentral2: australiacentral
  australiaeast: australiasoutheast
  australiasoutheast: australiaeast
  brazilsouth: southcentralus
  brazilsoutheast: brazilsouth
  canadacentral: canadaeast
  canadaeast: canadacentral
  centralindia: southindia
  centralus: eastus2
  eastasia: southeastasia
  eastus: westus
  eastus2: centralus
  francecentral: francesouth
  francesouth: francecentral
  germanynorth: germanywestcentral
  germanywestcentral: germanynorth
  japaneast: japanwest
  japanwest: japaneast
  jioindiacentral: jioindiawest
  jioindiawest: jioindiacentral
  koreacentral: koreasouth
  koreasouth: koreacentral
  northcentralus: southcentralus
  northeurope: westeurope
  norwayeast: norwaywest
  norwaywest: norwayeast
  southafricanorth: southafricawest
  southafricawest: southafricanorth
  southcentralus: northcentralus
  southeastasia: eastasia
  southindia: centralindia
  swedencentral: swedensouth
  swedensouth: swedencentral
  switzerlandnorth: switzerlandwest
  switzerlandwest: switzerlandnorth
  uaecentral: uaenorth
  uaenorth: uaecentral
  uksouth: ukwest
  ukwest: uksouth
  westcentralus: westus2
  westeurope: northeurope
  westindia: southindia
  westus: eastus
  westus2: westcentralus
  westus3: eastus
